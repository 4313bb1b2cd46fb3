"""Which kept words move the prediction, and how the solver converged."""

from typing import Any

from plotly.graph_objects import Figure

from subevent_core.analysis.what_if.explanation import names
from subevent_core.figures.palette import BLUE, GREY, ORANGE, ROLES, tint
from subevent_core.figures.transport_heatmap import ROW, tick
from subevent_core.figures.view_page import PLOT_LAYOUT
from subevent_core.subevents.alignment import Alignment
from subevent_core.subevents.sinkhorn import CHECK_EVERY, TOLERANCE

_WIDTH, _TOP = 440, 48
_AXIS = {"fixedrange": True, "gridcolor": tint(GREY, 0.2), "zerolinecolor": GREY}


def influence_chart(alignment: Alignment) -> Figure:
    """The kept words, ranked by how far removing each moves the label's probability."""
    return Figure(influence(alignment))


def convergence_chart(alignment: Alignment) -> Figure:
    """Sinkhorn's marginal error at each check, against the tolerance."""
    return Figure(convergence(alignment))


def influence(alignment: Alignment) -> dict[str, Any]:
    """`influence_chart` as plain data."""
    moves, named = alignment.influence(), names(alignment)
    points, rows = [100 * move for move in moves.values()], list(range(len(moves)))
    # Never less than a point each way, so that a trifle does not look like an effect.
    reach = 1.3 * max([1, *map(abs, points)])
    bars: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "x": points,
        "y": rows,
        "hoverinfo": "skip",
    }
    bars |= {"marker": {"color": ROLES["kept"].colour}, "constraintext": "none"}
    bars |= {"text": [f"{point:+.2f}" for point in points], "textposition": "outside"}
    title: dict[str, Any] = {
        "text": f"{alignment.label} with the word out of the graph, in points",
        "font": {"size": 12},
    }
    title["standoff"] = 6
    layout = PLOT_LAYOUT | {
        "width": _WIDTH,
        "height": _TOP + ROW * max(len(moves), 1) + 10,
        "margin": {"l": 130, "r": 14, "t": _TOP, "b": 10, "autoexpand": False},
        "xaxis": _AXIS | {"range": [-reach, reach], "side": "top", "title": title},
        "yaxis": {"fixedrange": True, "showgrid": False, "zeroline": False}
        | {"range": [len(moves) - 0.5, -0.5], "tickvals": rows}
        | {"ticktext": [tick(named[word], "kept") for word in moves]},
        "meta": {"top": _TOP, "row": ROW, "rows": list(moves)},
    }
    return {"data": [bars], "layout": layout}


def convergence(alignment: Alignment) -> dict[str, Any]:
    """`convergence_chart` as plain data."""
    checks = [CHECK_EVERY * (check + 1) for check in range(len(alignment.errors))]
    line: dict[str, Any] = {
        "type": "scatter",
        "x": checks,
        "y": [max(error, 1e-12) for error in alignment.errors],
    }
    line |= {"mode": "lines+markers" if len(checks) < 40 else "lines"}
    line |= {"line": {"color": BLUE if alignment.converged else ORANGE}}
    line |= {"name": "converged" if alignment.converged else "NOT CONVERGED"}
    limit: dict[str, Any] = {
        "type": "scatter",
        "x": [0, max(checks, default=1)],
        "y": [TOLERANCE] * 2,
    }
    limit |= {"mode": "lines", "line": {"color": GREY, "dash": "dash"}, "name": "tolerance"}
    layout = PLOT_LAYOUT | {
        "width": _WIDTH,
        "height": 200,
        "margin": {"l": 74, "r": 14, "t": 28, "b": 48},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": _AXIS | {"title": {"text": "iteration", "standoff": 6}},
        "yaxis": _AXIS
        | {"type": "log", "dtick": 1, "exponentformat": "power"}
        | {"title": {"text": "marginal error", "standoff": 8}},
    }
    return {"data": [line, limit], "layout": layout}
