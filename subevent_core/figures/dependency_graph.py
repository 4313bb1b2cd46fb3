"""A pair's graph as a tidy tree: sentence roots down one side, dependents fanning out from them."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pyvis.network import Network

from subevent_core.analysis.what_if.explanation import names
from subevent_core.figures.evidence_marks import marks
from subevent_core.figures.palette import GREY, ORANGE, ROLES, tint
from subevent_core.figures.text import direction, isolated, shortened
from subevent_core.figures.view_page import COLOURS, frame, page
from subevent_core.subevents.alignment import IN_GRAPH, Alignment

_ROW, _MARGIN, _FONT = 31, 14, 14
#: How each kind of link is drawn and named in the legend.
LINKS: dict[str, dict[str, Any]] = {
    "path": {"name": "path", "mark": "━━", "colour": ROLES["path"].colour},
    "roots": {"name": "link between sentence roots", "mark": "– – –", "colour": GREY},
    "aligned": {"name": "aligned to", "mark": "·····", "colour": ROLES["kept"].colour},
}
#: Joins the legend, so that an exported graph carries the warning.
_UNCONVERGED = {"name": "from a plan that has NOT converged", "mark": "⚠", "colour": ORANGE}
_OPTIONS = {
    "physics": False,
    "layout": {"improvedLayout": False},
    "interaction": {"dragNodes": False, "dragView": False, "zoomView": False, "hover": True},
    "nodes": {"margin": 4, "chosen": False},
    "edges": {"font": {"size": 12, "align": "horizontal", "strokeWidth": 5}},
}


@dataclass(frozen=True)
class Drawing:
    """Nodes and edges as vis-network takes them, within `width` by `height` pixels.

    Attributes:
        nodes: A word's id is its index. Those of the evidence count down from -1.
        focus: The word to show first.
    """

    nodes: list[dict[str, Any]]
    edges: list[dict[str, Any]]
    width: float
    height: float
    focus: int
    options: dict[str, Any]


class DependencyGraph(Network):
    """A pyvis network whose page needs no other host, and which shows itself in a notebook."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__(height=f"{drawing.height:.0f}px")
        self.drawing, self.nodes, self.edges = drawing, drawing.nodes, drawing.edges
        self.node_map = {node["id"]: node for node in self.nodes}
        self.node_ids = list(self.node_map)
        self.set_options(json.dumps(drawing.options))

    def generate_html(self, *args: object, **kwargs: object) -> str:
        """The graph alone, as one HTML file."""
        return page("Dependency graph", graph=vars(self.drawing))

    def _repr_html_(self) -> str:
        return frame(self.generate_html(), min(self.drawing.height, 480) + 50)


def dependency_graph(alignment: Alignment, *, full: bool = False) -> DependencyGraph:
    """The pruned graph that the GCN read, or with `full` the whole trees of its sentences."""
    return DependencyGraph(drawing(alignment, full=full))


def drawing(alignment: Alignment, *, full: bool = False) -> Drawing:
    """The same graph as plain data."""
    roles, words = alignment.roles, alignment.document.words
    labels = {
        word: f"{ROLES[roles[word]].mark} {shortened(name, 40)}"
        for word, name in names(alignment).items()
        if full or roles[word] in IN_GRAPH
    }
    heads = {word: words[word].head if words[word].head in labels else None for word in labels}
    arcs = {word: words[word].label for word in labels}
    tags = {-number: mark for number, mark in enumerate(marks(alignment), 1)}
    near = nearest(alignment) if tags else {}
    for id, mark in tags.items():
        top = next(word for word in mark.words if words[word].head not in mark.words)
        heads[id], arcs[id] = top if top in labels else near[top], ""
    tagged = {id: f"{isolated(shortened(m.text, 28))} · {m.badge}" for id, m in tags.items()}
    roots = {word for word in labels if words[word].head is None}
    places, width, height = _tidy(labels | tagged, heads, arcs, roots)
    if mirror := direction(alignment.document.text) == "rtl":
        places = {word: (width - x, y) for word, (x, y) in places.items()}
    nodes = [_node(word, labels[word], roles[word], *places[word]) for word in labels]
    edges = _alignments(alignment, places, mirror)
    for id, mark in tags.items():
        look = {"background": pastel(mark.colour, mark.opacity), "border": mark.colour}
        nodes.append(_node(id, tagged[id], "bridge", *places[id]) | {"color": look})
        nodes[-1] |= {"borderWidth": 0, "word": mark.words[0]}
        edges.append(_edge(heads[id] or 0, id, mark.colour) | {"kind": "evidence", "width": 1})
        edges[-1] |= {"dashes": [3, 3], "smooth": False}
    for word in labels:
        if (head := alignment.heads[word]) is None or head not in labels:
            continue
        on_path = {roles[word], roles[head]} <= {"event", "path"}
        edge = _edge(head, word, LINKS["path"]["colour"] if on_path else GREY)
        edge |= {"width": 3 if on_path else 1, "selectionWidth": 0}
        if words[word].head is None:
            edge |= {"kind": "roots", "label": "next sentence", "dashes": [8, 6], "width": 3}
            edge |= {"smooth": False}
        else:
            smooth = {"type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.6}
            edge |= {
                "kind": "arc",
                "label": words[word].label,
                "smooth": {"enabled": True, **smooth},
            }
        edges.append(edge)
    return Drawing(nodes, edges, width, height, alignment.words_with("event")[0], _OPTIONS)


def links(alignment: Alignment) -> list[dict[str, Any]]:
    """The legend's entries for the graph's lines."""
    return [*LINKS.values(), *([] if alignment.converged else [_UNCONVERGED])]


def nearest(alignment: Alignment) -> dict[int, int]:
    """For each word, the word of the pruned graph that is the fewest steps away in the tree."""
    neighbours = defaultdict(list)
    for word, head in enumerate(alignment.heads):
        if head is not None:
            neighbours[word].append(head)
            neighbours[head].append(word)
    found = {word: word for word in alignment.words_with(*IN_GRAPH)}
    for word in (reached := list(found)):
        new = [other for other in neighbours[word] if other not in found]
        found |= dict.fromkeys(new, found[word])
        reached += new
    return found


def _alignments(
    alignment: Alignment, places: dict[int, tuple[float, float]], mirror: bool
) -> list[dict[str, Any]]:
    """A curve from each kept word to its path word. The more there are, the fainter."""
    if alignment.settings.keep != "transport":
        return []
    kept = ((word, alignment.winners.get(word)) for word in alignment.words_with("kept"))
    links = [(word, anchor) for word, anchor in kept if anchor is not None]
    curves = []
    for word, anchor in links:
        # Each bows towards the dependents, and a long one no further than a short one.
        clockwise = (places[word][1] <= places[anchor][1]) != mirror
        bend = min(0.3, 90 / math.dist(places[word], places[anchor]))
        smooth = {"enabled": True, "type": "curvedCW" if clockwise else "curvedCCW"}
        curves.append(
            _edge(word, anchor, LINKS["aligned"]["colour"], max(0.2, min(0.8, 10 / len(links))))
            | {"kind": "aligned", "dashes": [2, 4], "width": 1.6, "selectionWidth": 2}
            | {"smooth": smooth | {"roundness": bend}}
        )
    return curves


def _tidy(
    labels: dict[int, str], heads: dict[int, int | None], arcs: dict[int, str], roots: set[int]
) -> tuple[dict[int, tuple[float, float]], float, float]:
    """A row for each leaf, in text order, and each head level with the middle of its dependents."""
    below: dict[int | None, list[int]] = defaultdict(list)
    for word, head in heads.items():
        below[head].append(word)
    size = {word: 7.2 * len(label) + 14 for word, label in labels.items()}
    x = dict.fromkeys(below[None], _MARGIN + max(80, *(size[root] for root in below[None])) / 2)
    y: dict[int, float] = {}
    order, waiting, next_row = [], below[None][::-1], _MARGIN + _ROW / 2
    while waiting:
        order.append(word := waiting.pop())
        if word in roots and word != below[None][0]:
            next_row += _ROW * 0.85
        if children := below[word]:
            # An arc's label lies midway between the two centres, and must clear both boxes.
            steps = [max(size[word], size[c]) + 6.2 * len(arcs[c]) + 10 for c in children if c >= 0]
            for child in children:  # A tag of evidence has no such label.
                step = max(steps) if child >= 0 else (size[word] + size[child]) / 2 + 24
                x[child] = x[word] + step
            waiting += children[::-1]
        else:
            y[word], next_row = next_row, next_row + _ROW
    for word in reversed(order):
        if children := below[word]:
            y[word] = (y[children[0]] + y[children[-1]]) / 2
    width = max(x[word] + size[word] / 2 for word in labels) + _MARGIN
    return {word: (x[word], y[word]) for word in labels}, width, next_row - _ROW / 2 + _MARGIN


def _node(word: int, label: str, role: str, x: float, y: float) -> dict[str, Any]:
    colour, inside = ROLES[role].colour, role in IN_GRAPH
    fill = pastel(colour, 0.5 if role == "event" else 0.25) if inside else COLOURS["paper"]
    return {
        "id": word,
        "label": label,
        "x": round(x, 1),
        "y": round(y, 1),
        "shape": "box",
        "color": {"background": fill, "border": colour},
        "borderWidth": {"event": 3, "path": 2, "outside": 0}.get(role, 1),
        "shapeProperties": {"borderRadius": 10 if role == "kept" else 2},
        "font": {"size": _FONT, "color": "#111111" if inside else COLOURS["muted"]},
    }


def _edge(start: int, end: int, colour: str, opacity: float = 1.0) -> dict[str, Any]:
    return {
        "from": start,
        "to": end,
        "color": {"color": tint(colour, opacity), "highlight": colour, "hover": colour},
        "font": {"color": COLOURS["muted"], "strokeColor": COLOURS["paper"]},
        "hoverWidth": 0,
    }


def pastel(colour: str, strength: float) -> str:
    """`colour` mixed with white. It is opaque, so that links pass behind a word."""
    mixed = (round(255 - strength * (255 - value)) for value in bytes.fromhex(colour[1:]))
    return f"#{bytes(mixed).hex()}"
