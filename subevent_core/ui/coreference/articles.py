"""The articles that the Dutch coreference page reads: pasted, uploaded, or those of its link."""

import re
from typing import cast

import streamlit as st

from subevent_core import paths
from subevent_core.coreference import inputs
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.ui.shell import drafts

#: The URL parameter with the key of the articles in `drafts`, and its value for the example.
_LINK, _EXAMPLE = "articles", "example"
_TEXT, _CURRENT, _BOX = "coreference.text", "coreference.articles", "coreference.box"
#: The text in the box, and the uploaded articles that are read in its place.
Submitted = tuple[str, tuple[Document, ...]]


def chosen() -> tuple[Document, ...]:
    """The articles that the reader last started on, and at first an example."""
    submitted = _linked(st.query_params.get(_LINK) or st.session_state.get(_CURRENT))
    if st.session_state.get(_BOX) != submitted[0]:  # A link was followed, or Back was pressed.
        st.session_state[_TEXT] = st.session_state[_BOX] = submitted[0]
    with st.form("coreference.form", border=False):
        left, right = st.columns([3, 2], gap="large")
        label = "Articles, with a line of --- between them"
        text = left.text_area(label, key=_TEXT, height=130, persist_state="session")
        uploads = right.file_uploader("Or upload articles", accept_multiple_files=True)
        if right.form_submit_button("Find the events", type="primary"):
            files = {upload.name: upload.getvalue() for upload in uploads}
            if len(files) < len(uploads):
                raise InputError("Two uploads have the same name. Rename or remove one.")
            submitted = text or "", _uploaded(files)
            st.session_state[_BOX] = submitted[0]
    key = _EXAMPLE if submitted == _example() else drafts.keep(submitted)
    st.session_state[_CURRENT] = key
    # The page's other parameters are bound to widgets, and Streamlit lets only those write them.
    if st.query_params.get(_LINK) != key:
        st.query_params[_LINK] = key
    return submitted[1] or _pasted(submitted[0])


def _linked(key: str | None) -> Submitted:
    if not key or key == _EXAMPLE:
        return _example()
    if not (found := drafts.kept(key, cast("type[Submitted]", Submitted))):
        st.info("The link's articles are no longer in the app's memory. Paste them again.")
    return found or _example()


def _example() -> Submitted:
    return (paths.ASSETS / "dutch" / "example.txt").read_text("utf-8"), ()


def _pasted(text: str) -> tuple[Document, ...]:
    parts = (part for part in re.split(r"(?m)^\s*-{3,}\s*$", text) if part.strip())
    return tuple(Document(f"article {n}", part.strip()) for n, part in enumerate(parts, 1))


def _uploaded(files: dict[str, bytes]) -> tuple[Document, ...]:
    if not files:
        return ()
    given = inputs.read_uploads(files)
    if given.rows:
        raise InputError(f"{given.name}: these are pairs. Upload them under Pair table.")
    return tuple(given.articles)
