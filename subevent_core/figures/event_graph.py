"""An event graph as a picture and as an outline. Both give each event a row, so no lines cross.

What can be clicked has the id `event:N` or `link:N`, where N indexes the graph's events or
links. `target` reads such an id.
"""

from collections.abc import Sequence
from html import escape
from textwrap import wrap
from typing import Any

from pyvis.network import Network

from subevent_core.document import COREF, PARENT_CHILD, Mention, Relation
from subevent_core.events.graph import MARGIN, Entry, EventGraph, Link
from subevent_core.figures import palette
from subevent_core.figures.text import isolated, shortened
from subevent_core.normalise import whole

MAX_LINKS = 150
#: A link below this probability is dashed.
WEAK = 0.7
#: How to read the picture.
LEGEND = (
    f"Parts stand indented under their whole, and a link below {WEAK} is dashed. ◆ counts the "
    "mentions of one event. An event that may not have happened is marked in brackets."
)
ONE_WHOLE = f"Each event is under its likeliest whole, or a smaller one within {MARGIN} of that."
#: Names are wrapped to keep the picture this wide, as long as `_LETTERS` fit on a line.
_WIDTH, _LETTERS, _LINES = 460, 24, 3
_INDENT, _BOX, _LINE, _GAP, _LETTER, _PADDING = 62, 28, 14, 8, 7.0, 9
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
    graph: Graph, selected: Mention | None = None, entries: Sequence[Entry] | None = None
) -> Network:
    """A box for each event, parts indented under their whole, and probabilities on the lines.

    Args:
        entries: The lines of an outline to draw. By default the graph's connected events.
    """
    drawing = Network(directed=True)
    drawing.options = _OPTIONS
    # For each depth, the node that the next line leaves from.
    tails: dict[int, str] = {}
    drawn: set[int] = set()
    top = 0
    for row, (depth, event, link) in enumerate(graph.connected() if entries is None else entries):
        left = depth * _INDENT
        lines = _lines(graph, event, max(int((_WIDTH - left - 2 * _PADDING) / _LETTER), _LETTERS))
        width, height = _LETTER * max(map(len, lines)) + 8, _BOX + _LINE * (len(lines) - 1)
        top += _GAP if row and not depth else 0
        y, top = top + height // 2, top + height + _GAP
        id = f"event:{event}:{row}" if event in drawn else f"event:{event}"
        drawing.add_node(
            id,
            "\n".join(map(isolated, lines)),
            x=left + width / 2 + _PADDING,
            y=y,
            title=_mentions(graph.events[event]),
            widthConstraint={"minimum": width},
            shapeProperties={"borderRadius": 5, "borderDashes": event in drawn and [4, 3]},
            **_look(depth, selected in graph.events[event]),
        )
        if link:
            tails[depth - 1] = _connect(drawing, graph, link, tails[depth - 1], id, left, y)
        tails[depth] = _corner(drawing, f"foot:{row}", left + _PADDING, y + height // 2)
        drawn.add(event)
    drawing.height = f"{top + 8}px"
    return drawing


def around(entries: Sequence[Entry], event: int, limit: int) -> list[Entry]:
    """`limit` lines of an outline that hold `event`, after the wholes of the first of them."""
    place = next(row for row, entry in enumerate(entries) if entry[1] == event)
    start = place - place % limit
    kept = list(entries[start : start + limit])
    for entry in reversed(entries[:start]):
        if entry[0] < kept[0][0]:
            kept.insert(0, entry)
    return kept


def outline(graph: Graph, selected: Mention | None = None) -> str:
    """An indented list, as HTML."""
    items = []
    for depth, event, link in graph.connected():
        mentions = graph.events[event]
        tint = palette.SELECTED.tint(0.3) if selected in mentions else "none"
        item = (
            f'<mark data-id="event:{event}" title="{escape(_mentions(mentions))}" '
            f'style="color:inherit;background:{tint};padding:0 .2em;'
            f'font-weight:{400 if depth else 650}">{escape(_name(graph, event))}</mark>'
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


def _name(graph: Graph, event: int) -> str:
    return isolated(shortened(graph.name(event), 100)) + _marks(graph, event)


def _lines(graph: Graph, event: int, letters: int) -> list[str]:
    *lines, last = wrap(graph.name(event), letters, max_lines=_LINES, placeholder="…") or [""]
    marked = last + (marks := _marks(graph, event))
    return [*lines, marked] if len(marked) <= letters else [*lines, last, marks.strip()]


def _marks(graph: Graph, event: int) -> str:
    """Whether the event happened, and the count of its mentions if it has several."""
    status, mentions = graph.status(event), len(graph.events[event])
    count = f" {palette.LABELS[COREF].mark}{mentions}" if mentions > 1 else ""
    return (f" [{status}]" if status else "") + count


def _corner(drawing: Network, id: str, x: float, y: int) -> str:
    drawing.add_node(id, " ", "dot", _LINK, x=x, y=y, size=0.1, borderWidth=0)
    return id


def _connect(
    drawing: Network, graph: Graph, link: Link, tail: str, child: str, left: float, y: int
) -> str:
    """Draw a line down from `tail` and across to `child`. Returns its corner, the next tail."""
    index, why = graph.links.index(link), _why(graph, link)
    corner = _corner(drawing, f"corner:{index}", left - _INDENT + _PADDING, y)
    drawing.add_edge(tail, corner, arrows="", chosen=False)
    arrow = {"to": {"enabled": True, "scaleFactor": 0.5}}
    look = {"color": _OWN, "width": 3} if link.probability is None else {}
    dashes = link.strength < WEAK and [4, 4]
    drawing.add_edge(
        corner, child, id=f"link:{index}", title=why, arrows=arrow, dashes=dashes, **look
    )
    drawing.add_node(
        f"link:{index}",
        _probability(link),
        "text",
        x=left - _INDENT / 2 + 2,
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
    return shortened(", ".join(f"{isolated(whole(m.text))} ({m.id})" for m in event), 300)


def _why(graph: Graph, link: Link) -> str:
    names = (isolated(shortened(graph.name(n), 80)) for n in (link.part, link.whole))
    said = "“{}” is part of “{}”.".format(*names)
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
