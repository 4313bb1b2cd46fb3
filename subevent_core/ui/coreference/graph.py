"""The Dutch coreference page's view of articles: their event graph, and the sentences behind it."""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from subevent_core import paths, ui
from subevent_core.coreference import inputs
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats.io import tables
from subevent_core.ui.coreference.pairs import remembered, resolver

if TYPE_CHECKING:
    from subevent_core.coreference.graph import ArticleGraph

_TEXT, _EVENT = "coreference.text", "coreference.event"
_SHOWN, _MAX_EVENTS = 12, 120


def articles() -> Sequence[Document]:
    """The uploaded articles, or else those in the text box."""
    st.session_state.setdefault(_TEXT, (paths.ASSETS / "dutch" / "example.txt").read_text("utf-8"))
    left, right = st.columns([3, 2], gap="large")
    uploads = right.file_uploader("Or upload articles", accept_multiple_files=True)
    text = left.text_area(
        "Articles, with a line of --- between them",
        key=_TEXT,
        height=140,
        disabled=bool(uploads),
        persist_state="session",
    )
    if not uploads:
        parts = (part for part in re.split(r"(?m)^\s*-{3,}\s*$", text) if part.strip())
        return [Document(f"article {n}", part.strip()) for n, part in enumerate(parts, 1)]
    files = {upload.name: upload.getvalue() for upload in uploads}
    if len(files) < len(uploads):
        raise InputError("Two uploads have the same name. Rename or remove one.")
    ids = tuple(upload.file_id for upload in uploads)
    given = remembered("coreference.uploads", ids, lambda: inputs.read_uploads(files))
    if given.rows:
        raise InputError(f"{given.name}: these are pairs. Upload them under Pair table.")
    return given.articles


def explore(model: str, documents: Sequence[Document]) -> None:
    """The graph beside the sentences of the event that the reader picks in it."""
    loaded, lens = resolver(model), ui.lens()
    from subevent_core.figures import event_graph
    from subevent_core.figures.text import shortened

    def compute() -> "ArticleGraph":
        st.session_state.pop(_EVENT, None)
        return loaded.graph(documents, lambda: lens)

    graph = remembered("coreference.graph", (id(loaded), id(lens), tuple(documents)), compute)
    connected = graph.connected()
    counts = {
        "Articles": len(graph.articles),
        "Mentions": sum(map(len, graph.events)),
        "Events": len(graph.events),
        "Part-whole links": len(graph.links),
    }
    summary = " · ".join(f"{name}: {count:,}" for name, count in counts.items())
    st.caption(ui.plain("\n".join([summary, *graph.notes])))
    if not graph.events:
        return
    left, right = st.columns([3, 2], gap="large")
    with right:
        event = st.selectbox(
            "Event",
            [event for _, event, _ in graph.outline()],
            format_func=lambda event: f"E{event + 1} {shortened(graph.name(event), 60)}",
            key=_EVENT,
        )
        _sentences(graph, event)

    def clicked(click: ui.Click) -> None:
        target = event_graph.target(graph, click.id)
        for number, mentions in enumerate(graph.events):
            if target in mentions:
                st.session_state[_EVENT] = number

    with left:
        drawing = event_graph.network(graph, graph.events[event][0], lines=2, limit=_MAX_EVENTS)
        ui.show(drawing, key="coreference.network", on_click=clicked)
        drawn = min(len(connected), _MAX_EVENTS)
        st.caption(
            "Parts stand to the right of their whole. ◆ counts the mentions of one event. "
            f"Click an event for its sentences. Drawn: {drawn} of the {len(connected)} events "
            "with a link or several mentions, each under one whole. The list of events and the "
            "downloads hold everything."
        )
        _downloads(graph)


def _sentences(graph: "ArticleGraph", event: int) -> None:
    from subevent_core.figures.coreference import sentence

    with st.container(height=360 if len(graph.events[event]) > 4 else "content", border=False):
        ui.show_html("".join(map(sentence, graph.events[event])))
    related = {
        "Part of": [(k.whole, k.probability) for k in graph.links if k.part == event],
        "Contains": [(k.part, k.probability) for k in graph.links if k.whole == event],
    }
    for heading, found in related.items():
        if found:
            lines = [f"- {ui.plain(graph.name(e))} :gray[{p:.2f}]" for e, p in found[:_SHOWN]]
            more = [f"- and {len(found) - _SHOWN} more"] * (len(found) > _SHOWN)
            st.markdown("\n".join([f"**{heading}**", *lines, *more]))


def _downloads(graph: "ArticleGraph") -> None:
    from subevent_core.coreference.graph import COLUMNS

    contents = {
        "json": lambda: json.dumps(graph.record(), ensure_ascii=False).encode(errors="replace"),
        "csv": lambda: tables.to_bytes(graph.rows(), COLUMNS),
    }
    with st.container(horizontal=True):
        for kind, content in contents.items():
            st.download_button(kind.upper(), content, f"events.{kind}", icon=":material/download:")
