"""An event graph as a picture and as an outline. Both give each event a row, so no lines cross.

What can be clicked has the id `event:N` or `link:N`, where N indexes the graph's events or
links. `target` reads such an id.
"""

from collections import defaultdict
from html import escape
from textwrap import fill
from typing import Any

from pyvis.network import Network

from subevent_core.document import COREF, PARENT_CHILD, Mention, Relation
from subevent_core.events.graph import EventGraph, Link
from subevent_core.figures import palette
from subevent_core.figures.text import isolated, shortened

MAX_LINKS = 150
_ROW, _GAP, _LETTER, _PADDING = 36, 76, 7.6, 9
_LINK = palette.LABELS[PARENT_CHILD].colour
_OWN = palette.ORANGE
Graph = EventGraph[Mention]


def target(graph: Graph, id: object) -> Mention | Relation | None:
    """What was clicked: an event's first mention, or a link's relation or else its part."""
    match str(id).split(":"):
        case ["event", index, *_]:
            return graph.events[int(index)][0]
        case ["link", index, *_]:
            link = graph.links[int(index)]
            return link.relation or graph.events[link.part][0]
    return None


def network(
    graph: Graph, selected: Mention | None = None, *, lines: int = 1, limit: int | None = None
) -> Network:
    """Wholes on the left, their parts to the right, and each link's probability on its line.

    Args:
        lines: How many a name may take.
        limit: The most boxes to draw.
    """
    entries, step = graph.connected()[:limit], _ROW + 14 * (lines - 1)
    labels = {event: _name(graph, event, 22, lines) for _, event, _ in entries}
    widths: dict[int, float] = defaultdict(float)
    for depth, event, _ in entries:
        letters = max(map(len, labels[event].split("\n")))
        widths[depth] = max(widths[depth], _LETTER * letters + 2 * _PADDING + 10)
    drawing = Network(directed=True)
    drawing.options = _OPTIONS
    # For each depth, the node that the next line leaves from.
    tails: dict[int, str] = {}
    drawn: set[int] = set()
    y, last_depth = -step, 0
    for row, (depth, event, link) in enumerate(entries):
        if depth <= last_depth:  # A first part shares its whole's row.
            y += step + (step // 3 if row and not depth else 0)
        left = sum(widths[column] + _GAP for column in range(depth))
        id = f"event:{event}:{row}" if event in drawn else f"event:{event}"
        drawing.add_node(
            id,
            labels[event],
            x=left + widths[depth] / 2,
            y=y,
            title=_mentions(graph.events[event]),
            widthConstraint={"minimum": widths[depth] - 2 * _PADDING},
            shapeProperties={"borderRadius": 5, "borderDashes": event in drawn and [4, 3]},
            **_look(depth, selected in graph.events[event]),
        )
        if link:
            tails[depth - 1] = _connect(drawing, graph, link, tails[depth - 1], id, left, y)
        tails[depth], last_depth = id, depth
        drawn.add(event)
    drawing.height = f"{y + step + 16}px"
    return drawing


def outline(graph: Graph, selected: Mention | None = None) -> str:
    """An indented list, as HTML."""
    items = []
    for depth, event, link in graph.connected():
        mentions = graph.events[event]
        tint = palette.SELECTED.tint(0.3) if selected in mentions else "none"
        item = (
            f'<mark data-id="event:{event}" title="{escape(_mentions(mentions))}" '
            f'style="color:inherit;background:{tint};padding:0 .2em;'
            f'font-weight:{400 if depth else 650}">{escape(_name(graph, event, 80))}</mark>'
        )
        if link:
            item = (
                f'<span aria-hidden="true" style="color:{palette.GREY}">└</span> {item} '
                f'<mark data-id="link:{graph.links.index(link)}" dir="ltr" '
                f'title="{escape(_why(graph, link))}" style="color:{_colour(link)};background:none;'
                f'font-size:.85em;padding:0 .2em">{_probability(link)} why?</mark>'
            )
        indent = f"margin:{0 if depth else 0.4}em 0 0 {1.4 * max(depth - 0.7, 0):.1f}em"
        items.append(f'<li aria-level="{depth + 1}" style="{indent}">{item}</li>')
    style = "list-style:none;padding:0;margin:0;line-height:1.8"
    return f'<ul class="lens-outline" style="{style}">{"".join(items)}</ul>'


def _name(graph: Graph, event: int, length: int, lines: int = 1) -> str:
    """The event's name, marked with the count of its mentions if it has several."""
    mentions, name = len(graph.events[event]), shortened(graph.name(event), length * lines)
    if lines > 1:
        name = fill(name, length + 2, max_lines=lines, placeholder="…")
    count = f" {palette.LABELS[COREF].mark}{mentions}" if mentions > 1 else ""
    return "\n".join(map(isolated, name.split("\n"))) + count


def _connect(
    drawing: Network, graph: Graph, link: Link, tail: str, child: str, left: float, y: int
) -> str:
    """Draw a line down from `tail` and across to `child`. Returns its corner, the next tail."""
    index, why = graph.links.index(link), _why(graph, link)
    corner = f"corner:{index}"
    drawing.add_node(corner, " ", "dot", _LINK, x=left - _GAP + 16, y=y, size=0.1, borderWidth=0)
    drawing.add_edge(tail, corner, arrows="", chosen=False)
    arrow = {"to": {"enabled": True, "scaleFactor": 0.5}}
    look = {"color": _OWN, "width": 3} if link.probability is None else {}
    drawing.add_edge(corner, child, id=f"link:{index}", title=why, arrows=arrow, **look)
    drawing.add_node(
        f"link:{index}",
        _probability(link),
        "text",
        x=left - _GAP / 2 + 4,
        y=y - 9,
        title=why,
        font={"size": 12},
    )
    return corner


def _look(depth: int, selected: bool) -> dict[str, Any]:
    if depth and not selected:
        return {"shape": "box", "color": None}
    shade = "#a34a7c" if selected else "#1a6fb0"  # The palette's hues, dark enough for white text.
    return {
        "shape": "box",
        "color": shade,
        "font": {"color": "#ffffff"},
        "chosen": False,
        "borderWidth": 4 if selected else 1,
    }


def _mentions(event: tuple[Mention, ...]) -> str:
    return shortened(", ".join(f"{isolated(m.text)} ({m.id})" for m in event), 300)


def _why(graph: Graph, link: Link) -> str:
    part, whole = (shortened(graph.events[n][0].text) for n in (link.part, link.whole))
    said = f"“{isolated(part)}” is part of “{isolated(whole)}”."
    return f"{said} Click to see why." if link.relation else said


def _probability(link: Link) -> str:
    """A link without one was drawn by the user."""
    return "yours" if link.probability is None else f"{link.probability:.2f}"


def _colour(link: Link) -> str:
    return _OWN if link.probability is None else _LINK


_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "interaction": {"dragNodes": False, "selectable": False, "hoverConnectedEdges": False},
    "nodes": {"margin": {"top": 6, "bottom": 6, "left": _PADDING, "right": _PADDING}},
    "edges": {"smooth": False, "width": 1.4, "color": _LINK, "arrowStrikethrough": False},
}
