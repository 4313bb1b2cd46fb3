"""A cross-document event graph, and the sentences behind an event. A node's id is its event."""

from collections.abc import Mapping
from dataclasses import replace
from html import escape
from textwrap import fill

from pyvis.network import Network

from subevent_core.coreference.graph import EventGraph, Found
from subevent_core.figures import palette
from subevent_core.figures.text import Highlight, running_text, shortened

MAX_EVENTS = 120
_COLUMN, _ROW, _WIDTH = 260, 50, 180
_SAME, _PART = palette.LABELS["IDENTITY"], palette.LABELS["PART-WHOLE"]
#: Opaque, or the lines that start in a node's centre would show through it.
_FILLS = {_SAME.colour: "#c9eae1", palette.SELECTED.colour: "#f2deea"}


def connected(graph: EventGraph) -> list[int]:
    """The events that have a link or several mentions, in the order of the outline."""
    linked = {end for link in graph.links for end in (link.whole, link.part)}
    return [e for _, e, _ in graph.outline() if e in linked or len(graph.events[e]) > 1]


def network(graph: EventGraph, selected: int | None = None) -> Network:
    """Wholes on the left and their parts to the right, for the first `MAX_EVENTS` connected."""
    drawing, shown = Network(directed=True), set(connected(graph)[:MAX_EVENTS])
    drawing.options = _OPTIONS
    y, last = -_ROW, 0
    for depth, event, link in (row for row in graph.outline() if row[1] in shown):
        if depth <= last:  # A first part shares its whole's row.
            y += _ROW
        last, count = depth, len(graph.events[event])
        style = palette.SELECTED if event == selected else _SAME if count > 1 else None
        mark = f"{_SAME.mark}{count} " * (count > 1)
        drawing.add_node(
            event,
            fill(mark + shortened(graph.name(event), 46), 27, max_lines=2, placeholder="…"),
            "box",
            style and {"background": _FILLS[style.colour], "border": style.colour},
            x=depth * _COLUMN,
            y=y,
            borderWidth=3 if event == selected else 1,
            chosen=False,
            font={"color": "#1c2330"} if style else {},
            title=shortened(" = ".join(found.mention.text for found in graph.events[event]), 300),
        )
        if link:
            drawing.add_edge(link.whole, event, title=f"Part-whole: {link.probability:.2f}")
    drawing.height = f"{max(y, 0) + _ROW + 10}px"
    return drawing


def sentence(found: Found) -> str:
    """A mention highlighted in its sentence, under its article's name, as HTML."""
    start = found.span.offset
    mark = Highlight(start, start + len(found.span.text), palette.SELECTED)
    source = f'<div style="opacity:.65;font-size:.8em">{escape(found.article)}</div>'
    return source + running_text(found.span.context, [mark])


def bars(probabilities: Mapping[str, float]) -> str:
    """A bar for each label's probability, as HTML."""
    rows = (
        f'<span>{style.mark} {label}</span><span style="background:{style.tint(0.12)}">'
        f'<span style="display:block;height:100%;width:{value:.1%};background:{style.colour}">'
        f"</span></span><span>{value:.2f}</span>"
        for label, value in probabilities.items()
        for style in [palette.LABELS[label]]
    )
    layout = "display:grid;grid-template-columns:auto 1fr auto;gap:.5em .8em;max-width:36em"
    return f'<div style="{layout}">{"".join(rows)}</div>'


LEGEND = (
    replace(_SAME, meaning="one event with several mentions"),
    replace(_PART, mark="→", meaning="from a whole to its part"),
    palette.SELECTED,
)
_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "interaction": {"selectable": False},
    "nodes": {"font": {"size": 13}, "widthConstraint": {"minimum": _WIDTH}, "margin": 6},
    "edges": {
        "color": _PART.colour,
        "width": 1.3,
        "arrows": {"to": {"scaleFactor": 0.5}},
        "smooth": {"type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.5},
    },
}
