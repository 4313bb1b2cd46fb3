"""The Plotly figures of an error analysis. None holds the user's text."""

from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from subevent_core.analysis.cosine import EDGES, OUTCOMES, Breakdown
from subevent_core.figures import palette
from subevent_core.scoring.calibration import Calibration
from subevent_core.scoring.f1 import ratio

_COLOURS = dict(
    zip(OUTCOMES, (palette.BLUE, palette.ORANGE, palette.GREY, palette.PINK), strict=True)
)


def similarity(found: Breakdown, chosen: tuple[float, float] = (-1, 1)) -> Figure:
    """A histogram for each outcome, with its mean. A bar's data: its outcome, edges and count."""
    used = np.flatnonzero(found.histograms.any(0))
    reach = [EDGES[used[0]], 1] if len(used) else [-1, 1]
    shares = ratio(100 * found.histograms, found.histograms.sum(1, keepdims=True), 0)
    yaxis = {"range": [0, 1.4 * shares.max(initial=1)], "ticksuffix": "%", "nticks": 3}
    bars, means, axes = [], [], {}
    for index, (outcome, counts) in enumerate(zip(OUTCOMES, found.histograms, strict=True)):
        axis = str(index + 1) if index else ""
        bins = zip(EDGES.tolist(), EDGES[1:].tolist(), counts.tolist(), strict=False)
        inside = (EDGES[1:] > chosen[0]) & (EDGES[:-1] < chosen[1])
        bars.append(
            {
                "type": "bar",
                "x": (EDGES[1:] + EDGES[:-1]) / 2,
                "y": shares[index],
                "yaxis": f"y{axis}",
                "customdata": [[outcome, *values] for values in bins],
                "marker": {"color": _COLOURS[outcome], "opacity": np.where(inside, 1, 0.3)},
                "hovertemplate": "%{customdata[1]} to %{customdata[2]}: %{customdata[3]} pairs"
                f"<extra>{outcome}</extra>",
            }
        )
        domain = [(3 - index) / 4, (3.85 - index) / 4]
        axes[f"yaxis{axis}"] = yaxis | {"domain": domain, "title": outcome}
        if not np.isnan(mean := found.table["mean"][outcome]):
            place = {"x": mean, "y": 1, "yref": f"y{axis} domain", "yanchor": "top"}
            means.append(place | {"text": "▼", "hovertext": f"Mean {mean:.3f}", "showarrow": False})
    xaxis = {"title": "Cosine similarity (▼ the mean)", "range": reach, "anchor": "y4"}
    return _figure(bars, 320, xaxis=xaxis, annotations=means, bargap=0.08, **axes)


def precision_recall(curve: pd.DataFrame, threshold: float, decoded: pd.Series) -> Figure:
    """The curve, the chosen threshold, and the run's own labels. A point's data: its threshold."""
    line = {
        "x": curve["recall"],
        "y": curve["precision"],
        "customdata": curve.index.tolist(),
        "name": "By threshold",
        "mode": "lines+markers",
        "marker": {"size": 4, "color": palette.BLUE},
        "hovertemplate": "Threshold %{customdata}: P %{y:.1f}, R %{x:.1f}<extra></extra>",
    }
    points = [
        {"x": [row["recall"]], "y": [row["precision"]], "name": name, "mode": "markers"}
        | {"marker": {"size": 13, "color": colour, "symbol": symbol}, "hoverinfo": "skip"}
        for name, row, colour, symbol in (
            (f"At {threshold:.2f}", curve.loc[threshold], palette.PINK, "star"),
            ("The run's labels", decoded, palette.ORANGE, "diamond"),
        )
    ]
    return _square([line, *points], "Recall", "Precision", 100)


def calibration(bins: Calibration) -> Figure:
    """How often the likeliest link is right, against its probability."""
    ideal = {"x": [0, 1], "y": [0, 1], "name": "Calibrated", "mode": "lines", "hoverinfo": "skip"}
    observed = {
        "x": bins.probability,
        "y": bins.correct,
        "customdata": bins.pairs.tolist(),
        "name": "Observed",
        "mode": "lines+markers",
        "marker": {"size": 8, "color": palette.BLUE},
        "hovertemplate": "%{customdata:,} pairs at %{x:.2f}: %{y:.0%} right<extra></extra>",
    }
    traces = [ideal | {"line": {"color": palette.GREY, "dash": "dot"}}, observed]
    return _square(traces, "Probability of the likeliest link", "Share that is right", 1)


def _square(traces: list[Any], x: str, y: str, top: float) -> Figure:
    xaxis, yaxis = ({"title": title, "range": [-0.02 * top, 1.03 * top]} for title in (x, y))
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom"}
    return _figure(traces, 280, xaxis=xaxis, yaxis=yaxis, legend=legend, showlegend=True)


def _figure(traces: list[Any], height: int, **layout: Any) -> Figure:
    margin = {"l": 55, "r": 10, "t": 10, "b": 45}
    base = {"height": height, "margin": margin, "showlegend": False, "dragmode": False}
    return Figure(traces, base | layout)
