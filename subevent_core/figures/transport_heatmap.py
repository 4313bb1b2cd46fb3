"""The transport plan with its marginals, and the cost matrix beside it."""

from html import escape
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from subevent_core.analysis.what_if.explanation import names
from subevent_core.errors import InputError
from subevent_core.figures.evidence_marks import marks
from subevent_core.figures.palette import GOLD, GREY, ROLES, tint
from subevent_core.figures.text import isolated, shortened
from subevent_core.figures.view_page import COLOURS, PLOT_LAYOUT
from subevent_core.subevents.alignment import Alignment

ROW = 17
_KEY, _MASS, _BARS, _GAP, _EVIDENCE = 50, 26, 44, 10, 150
#: The height that a letter adds to a slanted column name.
_SLANTED_LETTER = 6.4
_KEPT = ROLES["kept"].colour


def transport_heatmap(
    alignment: Alignment, *, normalised: bool = True, kept_first: bool = True
) -> Figure:
    """Candidates by path words and NIL. A dot marks each row's winner.

    Args:
        normalised: Scale each row to sum to 1.
        kept_first: Group the rows by their winner, NIL's last. Otherwise they are in text order.
    """
    return Figure(specification(alignment, normalised=normalised, kept_first=kept_first))


def tick(name: str, role: str) -> str:
    """A word with its role's mark, as a Plotly label."""
    return _tick(*_label(name, role))


def _tick(text: str, mark: str, colour: str) -> str:
    return f'{escape(text, quote=False)} <span style="color:{colour}">{mark}</span>'


def _label(name: str, role: str) -> tuple[str, str, str]:
    return isolated(shortened(name, 16)), ROLES[role].mark, ROLES[role].colour


def row_order(alignment: Alignment, *, kept_first: bool) -> np.ndarray:
    """Text order, or else by winner, with NIL's last and those that have evidence first."""
    if not alignment.rows:
        raise InputError("This pair has no candidate words, so there is no plan to draw.")
    if not kept_first:
        return np.arange(len(alignment.rows))
    winners = np.array([alignment.columns.index(w) for w in alignment.winners.values()])
    spans = marks(alignment)
    ranks = {word: rank for rank, mark in enumerate(spans) for word in mark.words}
    evidence = np.array([ranks.get(word, len(spans)) for word in alignment.rows])
    return np.lexsort([alignment.shares[:, -1], evidence, winners])


def specification(alignment: Alignment, *, normalised: bool, kept_first: bool) -> dict[str, Any]:
    """The same figure as plain data. `layout.meta` says where each word lies, in pixels."""
    order, spans = row_order(alignment, kept_first=kept_first), marks(alignment)
    named, nil = names(alignment), len(alignment.columns) - 1
    winners = np.array([alignment.columns.index(w) for w in alignment.winners.values()])
    words, winners = [alignment.rows[row] for row in order], winners[order]
    plan = (alignment.shares if normalised else alignment.plan)[order]
    anchors = [word for word in alignment.columns if word is not None]
    labels = [_label(named[word], alignment.roles[word]) for word in words]

    def longest(some: list[int]) -> int:
        return min(16, max(len(named[word]) for word in some)) + 2

    cell = max(20, 150 // (nil + 1))
    block, left = cell * (nil + 1), 7 * longest(words) + 14
    lefts = left, left + block + _BARS + _EVIDENCE * bool(spans) + _GAP
    top = _KEY + int(_SLANTED_LETTER * (longest(anchors) + 1)) + _MASS
    width, height = lefts[1] + block + 28, top + ROW * len(words) + 8

    def across(start: float, size: float) -> list[float]:
        return [start / width, (start + size) / width]

    def heat(z: np.ndarray, name: str, colours: list[str], key: list[float]) -> dict[str, Any]:
        low, high = (float(z.min()) if name == "cost" else 0.0), float(z.max())
        high = 1.0 if normalised and name != "cost" else max(high, low + 1e-12)
        bar = {"orientation": "h", "x": key[0], "xanchor": "left", "len": key[1] - key[0]}
        bar |= {"y": 1 - 22 / height, "yanchor": "top", "thickness": 7, "xpad": 0, "ypad": 0}
        bar |= {"tickvals": [low, high], "ticktext": [f"{low:.2g}", f"{high:.2g}"], "tickangle": 0}
        return {
            "type": "heatmap",
            "name": name,
            "z": _rounded(z),
            "zmin": low,
            "zmax": high,
            "xgap": 1,
            "ygap": 1,
            "colorscale": [[0, colours[0]], [1, colours[1]]],
            "colorbar": bar | {"outlinewidth": 0, "tickfont": {"size": 10}},
            "hovertemplate": f"%{{y}} → %{{x}}<br>{name} %{{z:.3g}}<extra></extra>",
        }

    unit = "share" if normalised else "mass"
    dots: dict[str, Any] = {
        "type": "scatter",
        "mode": "markers",
        "name": "winner",
        "hoverinfo": "skip",
    }
    dots |= {"x": winners.tolist(), "y": list(range(len(words)))}
    dots |= {"marker": {"size": 6, "color": COLOURS["ink"]}}
    bars = {"type": "bar", "marker": {"color": tint(GREY, 0.7)}, "cliponaxis": False}
    data = [
        heat(plan[:, :nil], unit, [tint(_KEPT, 0.05), _KEPT], across(left, 70)),
        # NIL has a scale and a hue of its own, so that its mass does not wash out the rest.
        heat(
            plan[:, nil:],
            f"NIL {unit}",
            [tint(GREY, 0.05), tint(GREY, 0.55)],
            across(left + 112, 45),
        )
        | {"x": [nil - 0.5, nil + 0.5]},
        heat(alignment.cost[order], "cost", [GOLD, tint(GOLD, 0.05)], across(lefts[1] + 8, 100))
        | {"xaxis": "x2"},
        dots,
        dots | {"xaxis": "x2"},
        bars
        | {"name": "row mass", "x": _rounded(alignment.row_mass[order]), "xaxis": "x3"}
        | {"orientation": "h", "hovertemplate": "%{y}: mass %{x:.3g}<extra></extra>"},
        bars
        | {"name": "column mass", "y": _rounded(alignment.column_mass), "yaxis": "y2"}
        | {"text": [f"{mass:.2f}".removeprefix("0") for mass in alignment.column_mass]}
        | {"textposition": "outside", "textfont": {"size": 10}, "constraintext": "none"}
        | {"hovertemplate": "%{x}: mass %{y:.3g}<extra></extra>"},
    ]
    marked = [(words.index(w), mark) for mark in spans for w in mark.words if w in words]
    if spans:
        badges = [
            f"<b>{mark.badge}</b> {escape(isolated(shortened(mark.text, 13)), quote=False)}"
            if len(mark.words) > 1
            else f"<b>{mark.badge}</b>"
            for _, mark in marked
        ]
        data.append(
            {"type": "scatter", "name": "evidence", "mode": "markers+text", "hoverinfo": "skip"}
            | {"x": [0] * len(marked), "y": [row for row, _ in marked], "xaxis": "x4"}
            | {"text": badges, "textposition": "middle right", "textfont": {"size": 11}}
            | {"marker": {"symbol": "square", "size": 9, "color": [m.colour for _, m in marked]}}
        )
    axis: dict[str, Any] = {
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
        "automargin": False,
    }
    axis["ticks"] = ""
    columns = axis | {"side": "top", "tickangle": -55, "range": [-0.5, nil + 0.5]}
    columns |= {"tickvals": list(range(nil + 1)), "ticklabeloverflow": "allow"}
    columns |= {"ticktext": [*(tick(named[w], alignment.roles[w]) for w in anchors), "NIL"]}
    edge = 1 - top / height
    title = "Plan" if alignment.converged else "Plan: NOT CONVERGED"
    notes = [(f"<b>{title}</b> (• winner)", left, 2), ("<b>Cost</b>", lefts[1], 2)]
    notes += [("NIL", left + 122, 2)] * alignment.converged
    notes.append((f"mass<br>≤{alignment.row_mass.max():.2g}", left + block + 2, top - 32))
    notes += [("evidence", left + block + _BARS + 4, top - 19)] * bool(spans)
    layout = PLOT_LAYOUT | {
        "width": width,
        "height": height,
        "xaxis": columns | {"domain": across(left, block), "anchor": "y2"},
        "xaxis2": columns | {"domain": across(lefts[1], block), "anchor": "y"},
        "xaxis3": axis | {"domain": across(left + block + 3, _BARS - 8), "visible": False},
        "xaxis4": axis
        | {"domain": across(left + block + _BARS, _EVIDENCE if spans else 1), "visible": False}
        | {"range": [-0.06, 1]},
        "yaxis": axis
        | {"domain": [8 / height, edge], "range": [len(words) - 0.5, -0.5]}
        | {"tickvals": list(range(len(words)))}
        | {"ticktext": [_tick(*label) for label in labels]},
        "yaxis2": axis
        | {"domain": [edge + 2 / height, edge + _MASS / height], "visible": False}
        | {"range": [0, 2 * float(alignment.column_mass.max())]},
        "annotations": [
            {"text": text, "x": x / width, "y": 1 - y / height, "xref": "paper", "yref": "paper"}
            | {"xanchor": "left", "yanchor": "top", "showarrow": False, "align": "left"}
            | {"font": {"size": 12 if y < _KEY else 10}}
            for text, x, y in notes
        ],
        "meta": {"top": top, "row": ROW, "cell": cell, "lefts": lefts, "rows": words}
        | {"columns": list(alignment.columns), "key": _KEY - 6}
        | {"labels": labels},
    }
    return {"data": data, "layout": layout}


def _rounded(values: np.ndarray) -> list[Any]:
    """To four significant digits, which keeps the page small."""
    scale = 10.0 ** (3 - np.floor(np.log10(np.maximum(values, 1e-30))))
    return list((np.round(values * scale) / scale).tolist())
