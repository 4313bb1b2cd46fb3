"""Messages in which the user's text stays text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from subevent_core.document import Document
from subevent_core.errors import LensError

_MARKUP = re.compile(r"[\\`*_\[\]<>$~|#&:]|^[-+=]|(?<=\d)[.)](?=\s)", re.MULTILINE)
# Streamlit makes emoji, arrows, dashes and links even of escaped text, unless an element parts it.
_REPLACED = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=]\s|[-=]$|-?\\>)")
_NOTHING = ":red[]"


def plain(text: str) -> str:
    """`text` escaped so that Markdown shows it as typed: no emphasis, LaTeX, emoji or links."""
    lines = "  \n".join(line.strip() for line in text.splitlines())
    return _REPLACED.sub(_NOTHING, _MARKUP.sub(r"\\\g<0>", lines))


@contextmanager
def errors(*, stop: bool = False) -> Iterator[None]:
    """Show a `LensError` as a message, then go on after the block, or with `stop` end the run.

    Every page already runs inside this.
    """
    try:
        yield
    except LensError as error:
        st.error(plain(str(error)), icon=":material/error:")
        if stop:
            st.stop()


def notes(document: Document) -> None:
    """Show what a reader of this result should know."""
    for note in document.notes:
        st.info(plain(note), icon=":material/info:")
