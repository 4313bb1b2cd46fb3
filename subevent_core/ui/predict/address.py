"""The Predict page's URL, from which a reload gets back the open, typed and uploaded texts."""

import streamlit as st

from subevent_core.document import Document
from subevent_core.formats.store.collections import Collection
from subevent_core.nn import models
from subevent_core.ui.predict.desk import open_stored
from subevent_core.ui.shell import drafts
from subevent_core.ui.shell.loading import model_name, parser_name
from subevent_core.ui.shell.messages import errors
from subevent_core.ui.shell.state import (
    EXAMPLES,
    current_corpus,
    current_document,
    document_link,
    examples,
    read_link,
    set_document,
    write_link,
)

#: The parameters for the text that was typed last, and for every uploaded document.
TYPED, FILES = "typed", "files"
_LINK, _HELD = "predict.link", "predict.held"


def hold(name: str, documents: tuple[Document, ...]) -> None:
    """Keep documents under one of the URL's parameters."""
    _held()[name] = drafts.keep(documents), documents


def held(name: str) -> tuple[Document, ...]:
    return _held().get(name, ("", ()))[1]


def follow() -> None:
    """Open what the URL names, unless this page wrote that URL."""
    if (link := read_link()) == st.session_state.get(_LINK):
        return
    for name in link.keys() & {TYPED, FILES} - _held().keys():
        if documents := drafts.kept(link[name], tuple[Document, ...]):
            _held()[name] = link[name], documents
    corpus, id = link.get("corpus"), link.get("doc", "")
    with errors():
        if collection := Collection.of_source(corpus):
            open_stored(collection.get(id))
        elif corpus == EXAMPLES:
            set_document(next((d for d in examples() if d.id == id), examples()[0]), corpus)


def show() -> None:
    """Write the URL. The page as it first opens has a bare one."""
    document, corpus = current_document(), current_corpus()
    named = corpus == EXAMPLES or Collection.of_source(corpus)
    link = {} if document is examples()[0] else document_link(document, corpus if named else None)
    link |= {name: key for name, (key, _) in _held().items()}
    link |= {"model": model_name()} if model_name() != models.DEFAULT else {}
    link |= {"parser": parser_name()} if parser_name() != models.PARSERS[0] else {}
    write_link(link)
    st.session_state[_LINK] = read_link()


def _held() -> dict[str, tuple[str, tuple[Document, ...]]]:
    found: dict[str, tuple[str, tuple[Document, ...]]] = st.session_state.setdefault(_HELD, {})
    return found
