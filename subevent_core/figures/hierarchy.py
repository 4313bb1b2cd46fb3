"""A hierarchy as a graph and as an outline. Both give each event a row, so no lines cross.

What can be clicked has the id `event:N` or `link:N`, where N indexes the hierarchy's events or
links. `target` reads such an id.
"""

from collections import defaultdict
from dataclasses import replace
from html import escape
from typing import Any

from pyvis.network import Network

from subevent_core.document import COREF, PARENT_CHILD, Mention, Relation
from subevent_core.figures import palette
from subevent_core.figures.text import isolated, shortened
from subevent_core.subevents.hierarchy import Event, Hierarchy, Link

MAX_LINKS = 150
_ROW, _GAP, _LETTER, _PADDING = 36, 76, 7.6, 9
_LINK = palette.LABELS[PARENT_CHILD].colour
_Row = tuple[int, int, Link | None]


def thinned(hierarchy: Hierarchy, *, every_parent: bool, limit: int = MAX_LINKS) -> Hierarchy:
    """At most `limit` links, the likeliest. Without `every_parent`, one for each child."""
    links = sorted(hierarchy.links, key=lambda link: link.relation.probability or 1.0)
    if not every_parent:
        likeliest = {link.child: link for link in links}
        links = [link for link in links if likeliest[link.child] is link]
    kept = set(links[-limit:])
    return replace(hierarchy, links=tuple(link for link in hierarchy.links if link in kept))


def rows(hierarchy: Hierarchy) -> list[_Row]:
    """The outline, then the events that have no link but several mentions."""
    linked = list(hierarchy.outline())
    shown = {event for _, event, _ in linked}
    merged = (n for n, event in enumerate(hierarchy.events) if len(event) > 1 and n not in shown)
    return [*linked, *((0, event, None) for event in merged)]


def target(hierarchy: Hierarchy, id: object) -> Mention | Relation | None:
    """What was clicked: an event's first mention, a link's relation, or neither."""
    match str(id).split(":"):
        case ["event", index, *_]:
            return hierarchy.events[int(index)][0]
        case ["link", index, *_]:
            return hierarchy.links[int(index)].relation
    return None


def graph(hierarchy: Hierarchy, selected: Mention | None = None) -> Network:
    """Wholes on the left, their parts to the right, and each link's probability on its line."""
    entries = rows(hierarchy)
    labels = [_name(event, 22) for event in hierarchy.events]
    widths: dict[int, float] = defaultdict(float)
    for depth, event, _ in entries:
        widths[depth] = max(widths[depth], _LETTER * len(labels[event]) + 2 * _PADDING + 10)
    network = Network(directed=True)
    network.options = _OPTIONS
    # For each depth, the node that the next line leaves from.
    tails: dict[int, str] = {}
    drawn: set[int] = set()
    y, last_depth = -_ROW, 0
    for row, (depth, event, link) in enumerate(entries):
        if depth <= last_depth:  # A first part shares its whole's row.
            y += _ROW + (_ROW // 3 if row and not depth else 0)
        left = sum(widths[column] + _GAP for column in range(depth))
        id = f"event:{event}:{row}" if event in drawn else f"event:{event}"
        network.add_node(
            id,
            labels[event],
            x=left + widths[depth] / 2,
            y=y,
            title=_mentions(hierarchy.events[event]),
            widthConstraint={"minimum": widths[depth] - 2 * _PADDING},
            shapeProperties={"borderRadius": 5, "borderDashes": event in drawn and [4, 3]},
            **_look(depth, selected in hierarchy.events[event]),
        )
        if link:
            tails[depth - 1] = _connect(network, hierarchy, link, tails[depth - 1], id, left, y)
        tails[depth], last_depth = id, depth
        drawn.add(event)
    network.height = f"{y + _ROW + 16}px"
    return network


def outline(hierarchy: Hierarchy, selected: Mention | None = None) -> str:
    """An indented list, as HTML."""
    items = []
    for depth, event, link in rows(hierarchy):
        mentions = hierarchy.events[event]
        tint = palette.SELECTED.tint(0.3) if selected in mentions else "none"
        item = (
            f'<mark data-id="event:{event}" title="{escape(_mentions(mentions))}" '
            f'style="color:inherit;background:{tint};padding:0 .2em;'
            f'font-weight:{400 if depth else 650}">{escape(_name(mentions, 80))}</mark>'
        )
        if link:
            item = (
                f'<span aria-hidden="true" style="color:{palette.GREY}">└</span> {item} '
                f'<mark data-id="link:{hierarchy.links.index(link)}" dir="ltr" '
                f'title="{escape(_why(hierarchy, link))}" style="color:{_LINK};background:none;'
                f'font-size:.85em;padding:0 .2em">{_probability(link)} why?</mark>'
            )
        indent = f"margin:{0 if depth else 0.4}em 0 0 {1.4 * max(depth - 0.7, 0):.1f}em"
        items.append(f'<li aria-level="{depth + 1}" style="{indent}">{item}</li>')
    style = "list-style:none;padding:0;margin:0;line-height:1.8"
    return f'<ul class="lens-outline" style="{style}">{"".join(items)}</ul>'


def _name(event: Event, length: int) -> str:
    """The different words for an event, marked with their count if it has several mentions."""
    words = {mention.text.casefold(): mention.text for mention in event}
    count = f" {palette.LABELS[COREF].mark}{len(event)}" if len(event) > 1 else ""
    return isolated(shortened(" / ".join(words.values()), length)) + count


def _connect(
    network: Network, hierarchy: Hierarchy, link: Link, tail: str, child: str, left: float, y: int
) -> str:
    """Draw a line down from `tail` and across to `child`. Returns its corner, the next tail."""
    index, why = hierarchy.links.index(link), _why(hierarchy, link)
    corner = f"corner:{index}"
    network.add_node(corner, " ", "dot", _LINK, x=left - _GAP + 16, y=y, size=0.1, borderWidth=0)
    network.add_edge(tail, corner, arrows="", chosen=False)
    arrow = {"to": {"enabled": True, "scaleFactor": 0.5}}
    network.add_edge(corner, child, id=f"link:{index}", title=why, arrows=arrow)
    network.add_node(
        f"link:{index}",
        _probability(link) or " ",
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
    fill = "#a34a7c" if selected else "#1a6fb0"  # The palette's hues, dark enough for white text.
    return {
        "shape": "box",
        "color": fill,
        "font": {"color": "#ffffff"},
        "chosen": False,
        "borderWidth": 4 if selected else 1,
    }


def _mentions(event: Event) -> str:
    return shortened(", ".join(f"{isolated(m.text)} ({m.id})" for m in event), 300)


def _why(hierarchy: Hierarchy, link: Link) -> str:
    part, whole = (shortened(hierarchy.events[n][0].text) for n in (link.child, link.parent))
    return f"“{isolated(part)}” is part of “{isolated(whole)}”. Click to see why."


def _probability(link: Link) -> str:
    probability = link.relation.probability
    return "" if probability is None else f"{probability:.2f}"


_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "interaction": {"dragNodes": False, "selectable": False, "hoverConnectedEdges": False},
    "nodes": {"margin": {"top": 6, "bottom": 6, "left": _PADDING, "right": _PADDING}},
    "edges": {"smooth": False, "width": 1.4, "color": _LINK, "arrowStrikethrough": False},
}
