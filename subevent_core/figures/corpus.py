"""Figures of what a corpus holds and of how annotations agree."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle

import plotly.graph_objects as go

from subevent_core.analysis.agreement import Agreement
from subevent_core.analysis.corpus import ALL, Statistics
from subevent_core.document import LANGUAGES
from subevent_core.figures import palette
from subevent_core.figures.text import shortened

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "star", "x")
_LAYOUT = {
    "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
    "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
}


def distances(found: Mapping[str, Statistics]) -> go.Figure:
    """For each language, the share of its subevent links in each range of distances."""
    figure = go.Figure(layout={**_LAYOUT, "height": 310, "showlegend": True})
    linked = [(name, counts) for name, counts in found.items() if name != ALL and counts.links]
    for (name, counts), colour, symbol in zip(linked, cycle(palette.SERIES), cycle(_SYMBOLS)):
        bars = counts.histogram()
        figure.add_scatter(
            x=list(bars),
            y=[100 * count / counts.links for count in bars.values()],
            customdata=list(bars.values()),
            name=escape(LANGUAGES.get(name, name)),
            mode="lines+markers",
            line={"color": colour, "width": 2},
            marker={"symbol": symbol, "size": 9},
            hovertemplate="%{x} words apart: %{customdata:,} links (%{y:.1f}%)",
        )
    figure.update_xaxes(title="Words between the two mentions", type="category")
    return figure.update_yaxes(title="Share of subevent links", ticksuffix="%", rangemode="tozero")


def kappas(agreements: Sequence[Agreement]) -> go.Figure:
    """Two bars for each two annotations."""
    figure = go.Figure(layout={**_LAYOUT, "height": 130 + 64 * len(agreements)})
    series = (
        ("Events", [a.event_kappa for a in agreements], palette.GOLD, ""),
        ("Relations", [a.relation_kappa for a in agreements], palette.BLUE, "/"),
    )
    for name, values, colour, pattern in series:
        figure.add_bar(
            x=values,
            y=list(range(len(values))),
            name=name,
            orientation="h",
            marker={"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            text=["undefined" if value is None else f"{value:.2f}" for value in values],
            textposition="outside",
            hoverinfo="text+name",
        )
    lowest = min(value or 0 for _, values, *_ in series for value in values)
    figure.update_xaxes(title="Cohen's kappa", range=[lowest - 0.1 if lowest < 0 else 0, 1.08])
    names = [escape(f"{shortened(a.first, 28)} and {shortened(a.second, 28)}") for a in agreements]
    return figure.update_yaxes(
        tickvals=list(range(len(names))), ticktext=names, autorange="reversed"
    )
