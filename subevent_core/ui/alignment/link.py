"""A page's URL as its only state, so that a reload, Back and a shared link show the same."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from subevent_core.nn import models
from subevent_core.ui.shell.loading import model_name, parser_name
from subevent_core.ui.shell.state import read_link, write_link

_NEXT = "link.next"


class Address:
    """The URL parameters of this run.

    Attributes:
        broken: They name something that is not there, so they stay until the reader moves on.
    """

    def __init__(self) -> None:
        self.values: dict[str, str] = st.session_state.get(_NEXT, read_link())
        self.broken = False

    def get(self, name: str) -> str:
        """A parameter, or the empty string."""
        return self.values.get(name, "")

    def go(self, **changes: str | None) -> None:
        """From a callback: give the next run these parameters. An empty one is removed."""
        st.session_state[_NEXT] = _given(self.values | changes)

    def fill(self, **found: str | None) -> None:
        """Add what the page chose where the link was silent."""
        self.values = _given(self.values | found)

    def choice(self, name: str, options: Collection[str]) -> dict[str, Any]:
        """The arguments that tie a widget to a parameter. The first option is the default."""
        state, key = st.session_state, f"link.{name}"
        state[key] = self.get(name) if self.get(name) in options else next(iter(options))
        return {"key": key, "on_change": lambda: self.go(**{name: state[key]})}

    @contextmanager
    def completed(self) -> Iterator[None]:
        """Write the URL once the block has filled it in, which makes one step of the history."""
        try:
            yield
        finally:
            self.write()

    def write(self) -> None:
        """Put the parameters in the URL, with the sidebar's choices unless they are the usual."""
        if model_name() != models.DEFAULT:
            self.values.setdefault("model", model_name())
        if parser_name() != models.PARSERS[0]:
            self.values.setdefault("parser", parser_name())
        if st.session_state.pop(_NEXT, None) is not None or not self.broken:
            write_link(self.values)


def _given(values: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in values.items() if value}
