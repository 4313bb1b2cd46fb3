"""A network whose nodes have fixed places, as SVG."""

import re
from html import escape
from typing import Any

from pyvis.network import Network

from subevent_core.figures.view_page import COLOURS, FONT

Node = dict[str, Any]
_SIZE, _LINE, _PADDING, _MARGIN, _ARROW = 14, 16, 9, 8, 7
_FILL, _BORDER = "#f4f6f8", "#98a1ad"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def svg(network: Network, *, empty: str = "") -> str:
    """Boxes, bare labels and straight lines, in the light theme. Without nodes it says `empty`."""
    nodes = {node["id"]: node for node in network.nodes}
    nodes = nodes or {"": {"x": 0, "y": 0, "shape": "text", "label": empty}}
    look = network.options.get("edges", {})
    parts = [_edge(look | edge, nodes[edge["from"]], nodes[edge["to"]]) for edge in network.edges]
    parts += [_node(node) for node in nodes.values() if node["shape"] in ("box", "text")]
    left, top, right, bottom = (
        pick(node[axis] + sign * (_half(node)[index] + _MARGIN) for node in nodes.values())
        for pick, sign in ((min, -1), (max, 1))
        for index, axis in enumerate("xy")
    )
    width, height = round(right - left), round(bottom - top)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{left:.0f} {top:.0f} {width} {height}" font-family="{FONT}" '
        f'text-anchor="middle">\n{"".join(parts)}</svg>\n'
    )


def _half(node: Node) -> tuple[float, float]:
    """Half the node's width and height. Without a font at hand, a label's width is an estimate."""
    if node["shape"] not in ("box", "text"):
        return 0, 0
    lines = node["label"].split("\n")
    width = node.get("widthConstraint", {}).get("minimum") or max(map(len, lines)) * _SIZE * 0.55
    return width / 2 + _PADDING, len(lines) * _LINE / 2 + 5


def _node(node: Node) -> str:
    x, y, (across, down) = node["x"], node["y"], _half(node)
    font, lines = node.get("font") or {}, node["label"].split("\n")
    parts = [f"<title>{_text(node['title'])}</title>"] if node["shape"] == "box" else []
    if node["shape"] == "box":
        dashes = _dashes(node.get("shapeProperties", {}).get("borderDashes"))
        parts.append(
            f'<rect x="{x - across:.1f}" y="{y - down:.1f}" width="{2 * across:.1f}" '
            f'height="{2 * down:.1f}" rx="5" fill="{node.get("color") or _FILL}" '
            f'stroke="{node.get("color") or _BORDER}"{dashes}/>'
        )
    size = font.get("size", _SIZE)
    for number, line in enumerate(lines):
        base = y + (number - (len(lines) - 1) / 2) * _LINE + 0.35 * size
        parts.append(
            f'<text x="{x:.1f}" y="{base:.1f}" font-size="{size}" '
            f'fill="{font.get("color", COLOURS["ink"])}">{_text(line)}</text>'
        )
    return f"<g>{''.join(parts)}</g>\n"


def _edge(edge: dict[str, Any], tail: Node, head: Node) -> str:
    """The line runs under both nodes, and an arrow ends at the border of `head`."""
    start, end = (complex(node["x"], node["y"]) for node in (tail, head))
    if start == end:
        return ""
    way, arrow = (end - start) / abs(end - start), ""
    if edge.get("arrows"):
        steps = zip(_half(head), (abs(way.real), abs(way.imag)), strict=True)
        tip = end - way * min(half / step for half, step in steps if step)
        end = tip - way * _ARROW
        corners = " ".join(map(_point, (tip, end + 3.5j * way, end - 3.5j * way)))
        arrow = f'<polygon points="{corners}" fill="{edge["color"]}"/>'
    return (
        f'<polyline points="{_point(start)} {_point(end)}" stroke="{edge["color"]}" '
        f'stroke-width="{edge["width"]}"{_dashes(edge.get("dashes"))}/>{arrow}\n'
    )


def _point(place: complex) -> str:
    return f"{place.real:.1f},{place.imag:.1f}"


def _dashes(dashed: object) -> str:
    return ' stroke-dasharray="4 3"' if dashed else ""


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))
