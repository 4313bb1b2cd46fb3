"""Callbacks for widgets whose value is kept elsewhere, such as in the store or the URL."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from subevent_core.errors import LensError
from subevent_core.ui.shell.messages import plain


def controlled(key: str, value: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and reports the reader's change to it."""
    st.session_state[key] = value
    return {"key": key, "on_change": guarded(lambda: changed(st.session_state[key]))}


def guarded(
    action: Callable[[], object], duration: Literal["long", "infinite"] = "infinite"
) -> Callable[[], None]:
    """`action` as a callback. A `LensError` is shown, by default until the reader dismisses it."""

    def run() -> None:
        try:
            action()
        except LensError as error:
            st.toast(plain(str(error)), icon=":material/error:", duration=duration)

    return run
