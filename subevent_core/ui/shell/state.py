"""What one browser tab is working on, kept from page to page."""

from functools import cache

import streamlit as st

from subevent_core import paths
from subevent_core.document import Document

EXAMPLES = "examples"


@cache
def examples() -> tuple[Document, ...]:
    """The built-in articles: text only, the English one first."""
    from subevent_core.formats import read

    return tuple(read(paths.ASSETS / "examples.jsonl"))


def current_document() -> Document:
    """The text being worked on, at first an example. `lens().prepare` gives it its mentions."""
    return _current()[0]


def current_corpus() -> str | None:
    """The named corpus that holds the current document, if one does."""
    return _current()[1]


def current_pair() -> tuple[str, str] | None:
    """The ids of the pair of the current document that was last looked at."""
    pair: tuple[str, str] | None = st.session_state.get("lens.pair")
    return pair


def set_pair(source_id: str, target_id: str) -> None:
    """Remember the pair of the current document that is being looked at."""
    st.session_state["lens.pair"] = source_id, target_id


def set_document(document: Document, corpus: str | None = None) -> None:
    """Make `document` the text that every page works on."""
    if document != current_document():
        st.session_state.pop("lens.pair", None)
    st.session_state["lens.document"] = document, corpus


def open_alignment(
    document: Document, source_id: str, target_id: str, corpus: str | None = None
) -> None:
    """Go to the Alignment page for this pair. With a named corpus, its URL can be shared.

    Call it from the page's own code, not from a widget's callback.
    """
    set_document(document, corpus)
    set_pair(source_id, target_id)
    link = {"corpus": corpus, "doc": document.id, "source": source_id, "target": target_id}
    st.switch_page(
        paths.PROJECT / "pages" / "alignment.py",
        query_params={name: value for name, value in link.items() if corpus and value},
    )


def _current() -> tuple[Document, str | None]:
    return st.session_state.get("lens.document") or (examples()[0], EXAMPLES)
