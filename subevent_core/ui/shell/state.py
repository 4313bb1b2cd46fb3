"""What one browser tab is working on, kept from page to page."""

from collections.abc import Mapping
from functools import cache

import streamlit as st

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.ui.shell import drafts
from subevent_core.ui.shell.loading import model_name

EXAMPLES = "examples"
ALIGNMENT = paths.PROJECT / "pages" / "alignment.py"
#: The URL parameter for a current document that no corpus holds: its key in `drafts`.
TEXT = "text"
_SHOWN = "lens.shown"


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


def document_link(document: Document, corpus: str | None) -> dict[str, str]:
    """The URL parameters that name a document."""
    return {"corpus": corpus, "doc": document.id} if corpus else {TEXT: drafts.keep(document)}


def alignment_link(
    document: Document, source_id: str, target_id: str, corpus: str | None, **more: str | None
) -> dict[str, str]:
    """The URL parameters of a pair on the Alignment page, with those of `more` that are given."""
    link = document_link(document, corpus) | {"source": source_id, "target": target_id}
    return link | {name: value for name, value in more.items() if value}


def open_alignment(
    document: Document,
    source_id: str,
    target_id: str,
    corpus: str | None = None,
    **more: str | None,
) -> None:
    """Go to the Alignment page for this pair, by default with the sidebar's model.

    Call it from the page's own code, not from a widget's callback.
    """
    set_document(document, corpus)
    set_pair(source_id, target_id)
    link = alignment_link(document, source_id, target_id, corpus, **{"model": model_name()} | more)
    st.switch_page(ALIGNMENT, query_params=link)


def read_link() -> dict[str, str]:
    """The page's own URL parameters."""
    return {name: value for name, value in st.query_params.to_dict().items() if name != TEXT}


def write_link(parameters: Mapping[str, str]) -> None:
    """Make these the page's URL parameters, beside the key of a text that no corpus holds."""
    document, corpus = _current()
    link = dict(parameters) | ({} if corpus else document_link(document, None))
    st.session_state[_SHOWN] = link.get(TEXT)
    if st.query_params.to_dict() != link:  # Each change is an entry in the browser's history.
        st.query_params.from_dict(link)


def follow_text() -> None:
    """Open the text whose key the URL has, unless this tab put the key there."""
    key = st.query_params.get(TEXT)
    if key and key != st.session_state.get(_SHOWN):
        st.session_state[_SHOWN] = key
        if document := drafts.kept(key, Document):
            set_document(document)
        else:
            st.toast(
                "The link's text is no longer in the app's memory. Paste it again. "
                "If you corrected it, it is on the Collections page.",
                icon=":material/info:",
                duration="infinite",
            )


def show_text() -> None:
    """Put the current text's key in the URL of a page that has not done so."""
    if current_corpus() is None:
        write_link(read_link())


def _current() -> tuple[Document, str | None]:
    return st.session_state.get("lens.document") or (examples()[0], EXAMPLES)
