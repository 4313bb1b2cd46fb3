"""A pair's plan and graph for a paper: vector shapes, whole words and a key, on white."""

from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np

from subevent_core.analysis.what_if.explanation import claim, names
from subevent_core.figures.dependency_graph import Drawing, drawing, links, pastel
from subevent_core.figures.evidence_marks import AGAINST, FOR, marks
from subevent_core.figures.palette import GREY, ROLES
from subevent_core.figures.text import isolated
from subevent_core.figures.transport_heatmap import row_order
from subevent_core.figures.view_page import COLOURS, FONT, xml_text
from subevent_core.subevents.alignment import Alignment

#: The plan has at most this many rows of single words, and of dropped ones without evidence.
MAX_ROWS, MAX_DROPPED = 30, 3
_ROW, _CELL, _LETTER, _MARGIN = 20, 30, 7.4, 14
#: A mark, its colour and what it means.
_Key = tuple[str, str, str]


def plan_svg(alignment: Alignment) -> str:
    """The share of each word's mass that goes to each path word and to NIL.

    The kept words and those with evidence have a row each. The last row is the others' mean.
    """
    named, roles, nil = names(alignment), alignment.roles, len(alignment.columns) - 1
    marked = {word: mark for mark in marks(alignment) for word in mark.words}
    phrases = [mark for mark in marks(alignment) if len(mark.words) > 1]
    letters = dict(zip(phrases, ascii_lowercase, strict=False))
    order = row_order(alignment, kept_first=True)
    wanted = sum(alignment.winners[word] is not None or word in marked for word in alignment.rows)
    own, others = np.split(order, [min(MAX_ROWS, wanted + MAX_DROPPED)])
    words = [alignment.rows[row] for row in own]
    labels = [isolated(named[word]) for word in words]
    shares = list(alignment.shares[own])
    if len(others):
        labels.append(f"mean of {len(others):,} more")
        shares.append(alignment.shares[others].mean(0))
    heads = ["NIL" if word is None else isolated(named[word]) for word in alignment.columns]
    title = _title(alignment)
    left, top = _MARGIN + _width(*labels) + 16, 60 + 0.72 * _width(*heads)
    right, shapes = left + _CELL * len(heads), [_text(title, _MARGIN, 18, font_weight="bold")]

    def role(word: int, x: float, y: float) -> str:
        style = ROLES[roles[word]]
        return _text(style.mark, x, y, fill=style.colour, text_anchor="middle")

    for column, (anchor, head) in enumerate(zip(alignment.columns, heads, strict=True)):
        x, y = left + _CELL * (column + 0.5), top - 22
        shapes.append(_text(head, x, y, transform=f"rotate(-45 {x:.1f} {y:.1f})"))
        shapes += [] if anchor is None else [role(anchor, x, top - 9)]
    width = max(_width(title), right + 0.72 * _width(*heads))
    for row, (label, cells) in enumerate(zip(labels, shares, strict=True)):
        y = top + _ROW * row
        shapes.append(_text(label, left - 19, y + _ROW / 2, text_anchor="end"))
        for column, share in enumerate(cells):
            shapes.append(_cell(left + _CELL * column, y, share, nil=column == nil))
        if row < len(words):
            shapes.append(role(words[row], left - 9, y + _ROW / 2))
            won = left + _CELL * (alignment.columns.index(alignment.winners[words[row]]) + 0.5)
            shapes.append(_shape("circle", cx=won, cy=y + _ROW / 2, r=2.5, fill=COLOURS["ink"]))
            if mark := marked.get(words[row]):
                said = mark.badge + (f" ({letters[mark]})" if mark in letters else "")
                swatch = {"width": 5, "height": _ROW - 1, "fill": mark.colour}
                shapes.append(_shape("rect", x=right + 5, y=y, **swatch))
                shapes.append(_text(said, right + 14, y + _ROW / 2))
                width = max(width, right + 14 + _width(said))
    y = top + _ROW * len(labels) + 12
    for name in ("to a path word", "to NIL"):
        for step, share in enumerate((0, 0.25, 0.5, 0.75, 1)):
            shapes.append(_cell(_MARGIN + _CELL * step, y, share, nil=name == "to NIL"))
            middle = _MARGIN + _CELL * (step + 0.5), y + _ROW / 2
            shapes.append(_text(f"{share:.0%}", *middle, text_anchor="middle", font_size=10))
        shapes.append(_text(f"of the word's mass {name}", _MARGIN + 5 * _CELL + 6, y + _ROW / 2))
        y += _ROW + 2
    keys = [("•", COLOURS["ink"], "most of the word's mass")]
    keys += _keys(alignment, (*words, *alignment.columns))
    for mark, letter in letters.items():
        keys.append((f"({letter})", COLOURS["ink"], f"hidden together: “{isolated(mark.text)}”"))
    return _sheet(shapes, width, y, keys)


def graph_svg(alignment: Alignment, drawn: Drawing | None = None) -> str:
    """A drawing of the pair's graph, by default the pruned one."""
    drawn = drawn or drawing(alignment)
    places = {node["id"]: (node["x"], node["y"]) for node in drawn.nodes}
    lines, words = [], []
    for edge in drawn.edges:
        (x1, y1), (x2, y2) = places[edge["from"]], places[edge["to"]]
        x, y, way = (x1 + x2) / 2, (y1 + y2) / 2, "L"
        if edge["kind"] == "arc":
            way = f"C{x:.1f} {y1} {x:.1f} {y2} "
        elif edge["kind"] == "aligned":
            bend = edge["smooth"]["roundness"] * (1 if edge["smooth"]["type"] == "curvedCW" else -1)
            way = f"Q{x + bend * (y2 - y1):.1f} {y - bend * (x2 - x1):.1f} "
        dashes = " ".join(map(str, edge.get("dashes", ["none"])))
        look = {"stroke": edge["color"]["highlight"], "stroke_width": edge["width"], "fill": "none"}
        lines.append(_shape("path", d=f"M{x1} {y1}{way}{x2} {y2}", stroke_dasharray=dashes, **look))
        if label := edge.get("label"):
            words.append(_box(x, y, 6 * len(label) + 4, 14, fill=COLOURS["paper"]))
            words.append(_text(label, x, y, text_anchor="middle", fill=COLOURS["muted"]))
    for node in drawn.nodes:
        look = {"fill": node["color"]["background"], "stroke": node["color"]["border"]}
        look |= {"stroke_width": node["borderWidth"], "rx": node["shapeProperties"]["borderRadius"]}
        words.append(_box(node["x"], node["y"], 7.2 * len(node["label"]) + 10, 22, **look))
        ink = {"text_anchor": "middle", "font_size": 13, "fill": node["font"]["color"]}
        words.append(_text(node["label"], node["x"], node["y"], **ink))
    keys = _keys(alignment, (word for word in places if word >= 0))
    keys += [(link["mark"], link["colour"], link["name"]) for link in links(alignment)]
    return _sheet([*lines, *words], drawn.width, drawn.height, keys)


def _title(alignment: Alignment) -> str:
    said = claim(alignment.label, alignment.source.text, alignment.target.text)
    warning = "" if alignment.converged else ". The plan has NOT converged"
    return f"{' '.join(said.split())}: {alignment.probability:.0%}{warning}"


def _keys(alignment: Alignment, words: Iterable[int | None]) -> list[_Key]:
    """The roles that these words have, and the sides of the evidence."""
    roles = {alignment.roles[word] for word in words if word is not None}
    keys = [(s.mark, s.colour, s.meaning) for role, s in ROLES.items() if role in roles]
    return keys + [("▌", s.colour, s.meaning) for s in (FOR, AGAINST) if marks(alignment)]


def _sheet(shapes: list[str], width: float, height: float, keys: list[_Key]) -> str:
    width = max(width, 380, *(50 + 0.85 * _width(meaning) for *_, meaning in keys)) + _MARGIN
    x, y = float(_MARGIN), height + 10
    for mark, colour, meaning in keys:
        indent = 11 * len(mark) + 4
        if x + indent + 0.85 * _width(meaning) > width:
            x, y = _MARGIN, y + 18
        shapes += [_text(mark, x, y, fill=colour), _text(meaning, x + indent, y)]
        x += indent + 0.85 * _width(meaning) + 10
    wide, high = round(width), round(y + 18)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}" '
        f'viewBox="0 0 {wide} {high}" font-family="{FONT}" font-size="12" fill="{COLOURS["ink"]}">'
        f"{_shape('rect', width=wide, height=high, fill=COLOURS['paper'])}{''.join(shapes)}</svg>"
    )


def _cell(x: float, y: float, share: float, *, nil: bool) -> str:
    colour, strength = (GREY, 0.55) if nil else (ROLES["kept"].colour, 1)
    fill = pastel(colour, 0.05 + (strength - 0.05) * min(1, share))
    return _shape("rect", x=x, y=y, width=_CELL - 1, height=_ROW - 1, fill=fill)


def _box(x: float, y: float, width: float, height: float, **look: object) -> str:
    return _shape("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, **look)


def _text(text: str, x: float, y: float, **look: object) -> str:
    """Text with its middle at the height `y`. Drawing programs ignore `dominant-baseline`."""
    return _shape("text", xml_text(text), x=x, y=y + 4, **look)


def _shape(tag: str, content: str = "", /, **attributes: object) -> str:
    given = "".join(
        f' {name.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{given}>{content}</{tag}>"


def _width(*texts: str) -> float:
    return _LETTER * max(map(len, texts))
