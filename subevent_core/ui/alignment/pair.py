"""Choose the document and the pair to explain, as the page's link names them."""

import streamlit as st

from subevent_core.analysis import cases
from subevent_core.analysis.cases import own as own_cases
from subevent_core.document import LABELS, NOREL, PROTOCOLS, SUBEVENT_LABELS, Document, mirrored
from subevent_core.errors import InputError
from subevent_core.figures import palette
from subevent_core.figures.text import isolated, shortened
from subevent_core.formats import corpora
from subevent_core.subevents.scoring import PairScores
from subevent_core.ui.alignment.link import Address
from subevent_core.ui.shell.loading import lens, model_name
from subevent_core.ui.shell.messages import errors, plain
from subevent_core.ui.shell.state import (
    EXAMPLES,
    current_corpus,
    current_document,
    current_pair,
    examples,
    set_document,
    set_pair,
)

#: The corpus name under which case studies are linked.
CASES = "cases"
_OWN = "your text"
_TYPED = "alignment.typed"
#: The parameters that mean nothing for another pair, and for another document.
_OF_PAIR = dict.fromkeys(("keep", "drop", "hide", "edit"))
_OF_DOCUMENT = _OF_PAIR | dict.fromkeys(("source", "target", "heads", "system"))


def follow(link: Address) -> None:
    """Open the document and pair that the link names. If it names none, the current ones stay."""
    link.broken = True
    with errors():
        if link.get("corpus"):
            _open(link.get("corpus"), link.get("doc"))
        if link.get("source") and link.get("target"):
            document = lens().prepare(current_document())
            set_pair(*(document.mention(link.get(side)).id for side in ("source", "target")))
        link.broken = False
    if link.broken:
        link.fill(**_OF_DOCUMENT)


def whose(link: Address, protocol: str) -> None:
    """Say whose prediction this is, where a reader may expect another."""
    if system := link.get("system"):
        message = (
            f"The predictions of “{system}” were uploaded, so their reasons are not known. "
            f"This page shows what the model “{model_name()}” makes of the pair."
        )
        st.info(plain(message), icon=":material/info:")
    elif protocol != PROTOCOLS[0]:
        st.caption(plain(f"The model “{model_name()}”, at its thresholds for {protocol}."))


def document_picker(link: Address) -> Document:
    """Draw the corpus and document boxes, and return the current document."""
    state, corpus, document = st.session_state, current_corpus(), current_document()
    if corpus is None:
        state[_TYPED] = document
    own = [_OWN] if _TYPED in state else []
    offered = [*own, EXAMPLES, CASES, *corpora.available(), corpus or _OWN]
    state["alignment.corpus"], state["alignment.document"] = corpus or _OWN, document.id
    link.fill(corpus=corpus, doc=corpus and document.id)

    def picked(corpus: str, id: str | None) -> None:
        if corpus == _OWN:
            set_document(state[_TYPED])
        link.go(corpus=None if corpus == _OWN else corpus, doc=id, **_OF_DOCUMENT)

    st.selectbox(
        "Corpus",
        dict.fromkeys(offered),
        key="alignment.corpus",
        on_change=lambda: picked(state["alignment.corpus"], None),
        width=170,
    )
    titles = _titles(corpus) if corpus else {}
    titles.setdefault(document.id, document.id)
    st.selectbox(
        "Document",
        titles,
        format_func=lambda id: shortened(titles[id], 60),
        key="alignment.document",
        on_change=lambda: picked(corpus or _OWN, state["alignment.document"]),
    )
    return document


def pair_picker(link: Address, scores: PairScores) -> tuple[str, str]:
    """Draw the two event boxes. Each second event is marked with its predicted label."""
    state, document = st.session_state, scores.document
    ids = [mention.id for mention in document.mentions]
    if len(ids) < 2:
        raise InputError(
            "This text has fewer than two events. Mark more on the Predict page, or pick another."
        )
    pair = current_pair()
    if not pair or pair[0] == pair[1] or not set(pair) <= set(ids):
        pair = _likeliest(scores)
    source, target = state["alignment.source"], state["alignment.target"] = pair
    set_pair(source, target)
    link.fill(source=source, target=target)

    def picked() -> None:
        first, second = state["alignment.source"], state["alignment.target"]
        first, second = (target, source) if first == second else (first, second)
        link.go(source=first, target=second, **({} if {first, second} == {*pair} else _OF_PAIR))

    names, marks = event_names(document), _marks(scores, ids.index(source))
    st.selectbox(
        "First event",
        ids,
        format_func=names.__getitem__,
        key="alignment.source",
        on_change=picked,
        width=200,
    )
    st.selectbox(
        "Second event",
        ids,
        format_func=lambda id: names[id] + marks.get(ids.index(id), ""),
        key="alignment.target",
        on_change=picked,
        width=230,
        help=" · ".join(f"{palette.LABELS[x].mark} {x}" for x in LABELS[:3]) + ", as predicted.",
    )
    return source, target


def event_names(document: Document) -> dict[str, str]:
    """A name for each mention's id that tells repeated words apart."""
    return {m.id: f"{isolated(shortened(m.text, 30))} ({m.id})" for m in document.mentions}


def corpus_documents(corpus: str) -> dict[str, Document]:
    """The documents of a named corpus by id. A link cannot name a file on this machine."""
    if corpus != EXAMPLES and not corpora.is_named(corpus):
        raise InputError(f'corpus "{corpus}" is unknown. See the Corpora page.')
    return (_read if corpus.startswith("collection:") else _remembered)(corpus)


def _read(corpus: str) -> dict[str, Document]:
    return {d.id: d for d in (examples() if corpus == EXAMPLES else corpora.load(corpus))}


@st.cache_resource(max_entries=4, ttl="1h", show_spinner="Reading the corpus…")
def _remembered(corpus: str) -> dict[str, Document]:
    """Not for a collection, which changes as the user edits it."""
    return _read(corpus)


def _cases() -> dict[str, cases.Case]:
    return {case.id: case for case in (*cases.shipped(), *own_cases.stored()[0])}


def _titles(corpus: str) -> dict[str, str]:
    if corpus == CASES:
        return {id: case.title for id, case in _cases().items()}
    return {id: id for id in corpus_documents(corpus)}


def _open(corpus: str, id: str) -> None:
    titles = _titles(corpus)
    if (id := id or next(iter(titles), "")) not in titles:
        raise InputError(f'{corpus} has no document "{id}". Pick one below.')
    if corpus == CASES:
        set_document(_cases()[id].document(lens()), corpus)
        set_pair("source", "target")
    else:
        set_document(corpus_documents(corpus)[id], corpus)


def _likeliest(scores: PairScores) -> tuple[str, str]:
    best = scores.probabilities[:, : len(SUBEVENT_LABELS)].max(1).argmax()
    source, target = (scores.document.mentions[mention].id for mention in scores.pairs[best])
    return source, target


def _marks(scores: PairScores, source: int) -> dict[int, str]:
    """The mark of each mention's predicted label, read from the mention `source`."""
    chosen = (scores.pairs == source).any(1) & (scores.labels != LABELS.index(NOREL))
    marks = {}
    for (first, second), index in zip(scores.pairs[chosen], scores.labels[chosen], strict=True):
        label = LABELS[index] if first == source else mirrored(LABELS[index])
        marks[first + second - source] = f" {palette.LABELS[label].mark}"
    return marks
