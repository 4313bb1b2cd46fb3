"""The Dutch coreference page's view of articles: their stories, events and sentences."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from subevent_core import ui
from subevent_core.document import Document
from subevent_core.ui.coreference.pairs import resolver
from subevent_core.ui.shell import jobs

if TYPE_CHECKING:
    from subevent_core.coreference.graph import ArticleGraph
    from subevent_core.events.graph import Entry

_SHOWN, _MAX_EVENTS, _HEIGHT = 12, 120, 460


def explore(model: str, documents: tuple[Document, ...]) -> None:
    """One story's graph, beside the sentences of the event that the reader picks in it."""
    loaded, lens = resolver(model), ui.lens()

    def compute(_: object) -> tuple["ArticleGraph", list[list["Entry"]]]:
        graph = loaded.graph(documents, lambda: lens)
        return graph, graph.outlines()

    asked = id(loaded), id(lens), documents
    graph, outlines = jobs.latest("coreference.graph", asked, compute).result("Finding the events…")
    counts = {
        "Articles": len(graph.articles),
        "Stories": len(outlines),
        "Mentions": sum(map(len, graph.events)),
        "Events": len(graph.events),
        "Part-whole links": len(graph.links),
    }
    summary = " · ".join(f"{name}: {count:,}" for name, count in counts.items())
    more = [f"The JSON holds all {len(graph.notes)} notes."] * (len(graph.notes) > _SHOWN)
    st.caption(ui.plain("\n".join([summary, *graph.notes[:_SHOWN], *more])))
    if graph.events:
        # Each result has boxes of its own, so that none goes on naming an event of the last.
        key = f"coreference.{hash(asked)}"
        left, right = st.columns([3, 2], gap="large")
        with left:
            story = _choose_story(graph, documents, key)
        if outlines[story]:
            with right:
                event = _choose_event(graph, outlines[story], f"{key}.{story}")
            with left:
                _draw(graph, outlines[story], event, f"{key}.{story}")
        with left:
            _downloads(graph)


def _choose_story(graph: "ArticleGraph", documents: Sequence[Document], key: str) -> int:
    from subevent_core.figures.text import isolated, shortened

    stories = graph.by_story()

    def name(story: int) -> str:
        opening, count = documents[graph.stories.index(story)].text[:200], len(stories[story])
        size = f"{count} article{'s' * (count > 1)}"
        return f"S{story + 1} · {size} · {isolated(shortened(opening, 60))}"

    largest_first = sorted(range(len(stories)), key=lambda story: -len(stories[story]))
    story = st.selectbox("Story", largest_first, format_func=name, key=key)
    st.caption(ui.plain(shortened(", ".join(stories[story]), 300)))
    return story


def _choose_event(graph: "ArticleGraph", outline: Sequence["Entry"], key: str) -> int:
    from subevent_core.figures.coreference import sentence
    from subevent_core.figures.text import shortened

    event = st.selectbox(
        "Event",
        [event for _, event, _ in outline],
        format_func=lambda event: f"E{event + 1} {shortened(graph.name(event), 60)}",
        key=key,
    )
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
    return event


def _draw(graph: "ArticleGraph", outline: Sequence["Entry"], event: int, key: str) -> None:
    from subevent_core.figures import event_graph

    def clicked(click: ui.Click) -> None:
        target = event_graph.target(graph, click.id)
        for _, number, _ in outline:
            if target in graph.events[number]:
                st.session_state[key] = number

    entries = event_graph.around(outline, event, _MAX_EVENTS)
    with st.container(height=_HEIGHT if len(entries) > 10 else "content", border=True):
        drawing = event_graph.network(graph, graph.events[event][0], entries)
        ui.show(drawing, key="coreference.network", on_click=clicked)
    rest = (
        f" {len(entries)} of the story's {len(outline):,} events are drawn. Choose another in the "
        "Event box to see it."
    )
    st.caption(
        f"{event_graph.LEGEND} {event_graph.ONE_WHOLE} Click an event for its sentences."
        + rest * (len(entries) < len(outline))
    )


def _downloads(graph: "ArticleGraph") -> None:
    contents = {
        "json": lambda: json.dumps(graph.record(), ensure_ascii=False).encode(errors="replace"),
        "csv": graph.csv,
    }
    with st.container(horizontal=True):
        for kind, content in contents.items():
            st.download_button(kind.upper(), content, f"events.{kind}", icon=":material/download:")
