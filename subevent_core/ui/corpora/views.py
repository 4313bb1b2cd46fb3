"""The parts of the Corpora page that show one corpus."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import streamlit as st

from subevent_core.analysis import corpus as counting
from subevent_core.document import NOREL, Document
from subevent_core.figures import corpus as drawing
from subevent_core.figures import palette
from subevent_core.figures.text import isolated, language_name, legend, mentions, shortened
from subevent_core.figures.text.passages import Passage
from subevent_core.formats import corpora
from subevent_core.formats.annotation import closure
from subevent_core.formats.corpora import catalogue
from subevent_core.formats.store import collections
from subevent_core.formats.store.collections import Collection
from subevent_core.ui.shell.display import show, show_html
from subevent_core.ui.shell.messages import plain
from subevent_core.ui.shell.state import open_alignment

_TITLES = {"demo": "Demo"} | {
    name: catalogue.CORPORA[name].title for name in ("hieve", "msubevent", "meantime", "ecbplus")
}


def _edition(source: str) -> Hashable:
    """What changes when the corpus does."""
    collection = Collection.of_source(source)
    return collection and hash(tuple(collection.rows()))


@st.cache_resource(max_entries=6, show_spinner="Reading the corpus")
def _documents(source: str, edition: Hashable) -> tuple[Document, ...]:
    return tuple(corpora.load(source))


@st.cache_resource(max_entries=40, show_spinner="Counting")
def _statistics(source: str, edition: Hashable) -> dict[str, counting.Statistics]:
    return counting.statistics(_documents(source, edition))


def choose_corpus() -> str:
    """A named corpus that is on this machine, under its credit and licence."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = st.selectbox(
            "Corpus",
            [name for name in _TITLES if corpora.installed(name)] + collections.sources(),
            format_func=lambda name: _TITLES.get(name, name),
            key="corpora.name",
            persist_state="session",
            width=220,
        )
        if name not in catalogue.CORPORA:
            st.caption(corpora.BUNDLED.get(name, "The documents that you corrected."))
            return name
        split = st.segmented_control(
            "Split",
            ["all", *corpora.SPLITS],
            default="all",
            required=True,
            key="corpora.split",
            persist_state="session",
        )
        corpus = catalogue.CORPORA[name]
        st.caption(plain(f"{corpus.about} By {corpus.credit}. Licence: {corpus.licence}."))
    return name if split == "all" else f"{name}:{split}"


def statistics(source: str) -> None:
    """The counts for each language, and how far apart linked events are."""
    found = _statistics(source, _edition(source))
    count = st.column_config.NumberColumn
    st.dataframe(
        [{"language": _language(name), **counts.summary()} for name, counts in found.items()],
        column_config={
            "language": "Language",
            "documents": count("Documents", format="localized"),
            "words": count("Words", format="localized"),
            "events": count("Event mentions", format="localized"),
            "subevent_links": count("Subevent links", format="localized"),
            "coreference_links": count(
                "Coreference links", format="localized", help="Within a document."
            ),
            "cross_document_links": count(
                "Across documents",
                format="localized",
                help="Coreference links between two documents of one language.",
            ),
            "across_sentences": count(
                "Across sentences", format="%.1f%%", help="Of the subevent links."
            ),
            "median_distance": count("Median distance", help="In words, of the subevent links."),
        },
        hide_index=True,
        placeholder="–",
    )
    if any(counts.links for counts in found.values()):
        st.subheader("How far a part is from its whole", anchor=False)
        show(drawing.distances(found))
    else:
        st.info("This corpus marks which events are the same across documents, but no subevents.")


def browser(source: str) -> None:
    """One document with its gold mentions and relations."""
    documents = _documents(source, _edition(source))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        words = st.text_input(
            "Text or id contains", key="corpora.search", persist_state="session", width=220
        ).casefold()
        names = {
            index: f"{d.id} · {isolated(shortened(d.text[:120], 60))}"
            for index, d in enumerate(documents)
            if words in d.text.casefold() or words in d.id.casefold()
        }
        index = st.selectbox(
            f"Document ({len(names):,} of {len(documents):,})",
            names,
            format_func=names.__getitem__,
            key=f"corpora.document.{source}",
            persist_state="session",
        )
    if index is None:
        st.info("No document holds that. Search for less.")
        return
    document = _with_clusters(documents[index])
    left, right = st.columns([6, 5], gap="large")
    with left:
        selected = _text(document)
    with right:
        _relations(document, selected, source)


def _with_clusters(document: Document) -> Document:
    """ECB+ and MEANTIME give each mention a cluster, and list no relations."""
    if document.relations:
        return document
    clusters = defaultdict(list)
    for mention in document.mentions:
        clusters[mention.cluster].append(mention.id)
    events = [ids for name, ids in clusters.items() if name]
    return document.annotated(document.mentions, closure.between_mentions(events, ()))


def _language(code: str) -> str:
    return "All" if code == counting.ALL else language_name(code)


def _text(document: Document) -> tuple[int, int] | None:
    """Returns the offsets of the mention that was clicked. A second click lets go of it."""
    owner, selected = st.session_state.get("corpora.selected", (None, None))
    stretch: tuple[int, int] | None = selected if owner == document.id else None

    def select(clicked: tuple[int, int]) -> None:
        st.session_state["corpora.selected"] = document.id, None if clicked == stretch else clicked

    whole = Passage(range(0), 0, len(document.text))
    with st.container(height=480 if len(document.text) > 1100 else "content", border=True):
        show_html(
            mentions.marked_text(replace(document, words=()), whole, stretch),
            key="corpora.text",
            on_click=lambda click: select(mentions.stretch(click.id)),
        )
    related = [palette.SELECTED, *mentions.RELATED.values()] if stretch else []
    show_html(legend([palette.MENTION, *related]))
    return stretch


def _relations(document: Document, selected: tuple[int, int] | None, source: str) -> None:
    chosen = {m.id for m in document.mentions if selected in (None, (m.start, m.end))}
    listed = [r for r in document.relations if r.label != NOREL and {r.source, r.target} & chosen]
    if not listed:
        st.info(f"This {'mention' if selected else 'document'} has no links.")
        return
    names = {m.id: f"{isolated(shortened(m.text))}  ({m.id})" for m in document.mentions}
    styles = [palette.LABELS[r.label] for r in listed]

    def asked() -> None:
        st.session_state["corpora.pair"] = listed[st.session_state["corpora.why"].row]

    st.dataframe(
        {
            "Source": [names[r.source] for r in listed],
            "Gold relation": [f"{style.mark} {style.meaning}" for style in styles],
            "Target": [names[r.target] for r in listed],
            "Model": ["Explain"] * len(listed),
        },
        column_config={
            "Model": st.column_config.ButtonColumn(
                type="tertiary", key="corpora.why", on_click=asked
            )
        },
        hide_index=True,
        height=480 if len(listed) > 12 else "content",
    )
    st.caption("Click a mention in the text to see its links alone.")
    if pair := st.session_state.pop("corpora.pair", None):
        open_alignment(document, pair.source, pair.target, source)
