"""The linked figures of an alignment, in a frame that answers selections without the server."""

from collections.abc import Callable
from typing import Any

import msgspec
import streamlit as st
from streamlit.components.v1 import declare_component

from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.figures.view_page import LIBRARIES, WEB
from subevent_core.ui.shell.display import library_path


def show_view(
    view: AlignmentView, *, key: str, on_change: Callable[[dict[str, Any]], None] | None = None
) -> None:
    """Draw the view. With `on_change` it offers to force a word or correct its head."""
    libraries = [
        f"../{library_path(name)}" for name in LIBRARIES if name == "vis" or not view.compact
    ]

    def changed() -> None:
        if on_change:
            on_change(st.session_state[key])

    declare_component("view", path=WEB)(
        view=msgspec.json.encode(view.data()).decode(),
        libraries=libraries,
        editable=on_change is not None,
        key=key,
        on_change=changed,
    )
