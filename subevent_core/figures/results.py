"""An experiment's result as a plot, beside the paper's figures."""

from html import escape
from itertools import cycle
from typing import Any

from plotly.graph_objects import Figure

from subevent_core.figures import palette
from subevent_core.training.experiments.results import Result, Row, estimate, spelled_out

_SYMBOLS = ("circle", "square", "triangle-up", "cross", "x", "star", "triangle-down")


def plot(result: Result, metric: str) -> Figure:
    """Lines for a sweep, else a dot for each row. Whiskers are 95% intervals over seeds."""
    rows = [row for row in result.rows if row.values.get(metric) or metric in row.paper]
    figure = _sweep(rows, metric, result.x_label) if result.x_label else _dots(rows, metric)
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    return figure.update_layout(margin={"t": 30, "b": 10}, legend=legend, showlegend=True)


def _dots(rows: list[Row], metric: str) -> Figure:
    figure, places = Figure(), list(range(len(rows)))
    means, whiskers = _estimates(rows, metric)
    marker = {"size": 10, "color": palette.BLUE}
    figure.add_scatter(
        x=means, y=places, error_x=whiskers, mode="markers", marker=marker, name="Measured here"
    )
    if any(metric in row.paper for row in rows):
        figure.add_scatter(x=[row.paper.get(metric) for row in rows], y=places, **_PAPER)
    names = [escape(row.name, quote=False) for row in rows]
    figure.update_yaxes(
        tickvals=places, ticktext=names, range=[len(rows) - 0.5, -0.5], zeroline=False
    )
    figure.update_xaxes(title=escape(spelled_out(metric), quote=False), showgrid=True)
    return figure.update_traces(hovertemplate="%{x:.1f}").update_layout(height=110 + 28 * len(rows))


def _sweep(rows: list[Row], metric: str, label: str) -> Figure:
    figure = Figure()
    names = dict.fromkeys(row.name for row in rows)
    for name, colour, symbol in zip(names, cycle(palette.SERIES), cycle(_SYMBOLS), strict=False):
        own = sorted((row for row in rows if row.name == name), key=lambda row: row.x or 0)
        means, whiskers = _estimates(own, metric)
        x, shown = [row.x for row in own], escape(name, quote=False)
        marker = {"color": colour, "symbol": symbol, "size": 8}
        figure.add_scatter(
            x=x, y=means, error_y=whiskers, mode="lines+markers", marker=marker, name=shown
        )
        if any(metric in row.paper for row in own):
            figures = [row.paper.get(metric) for row in own]
            look = _PAPER | {"name": f"{shown}, paper", "marker_color": colour}
            figure.add_scatter(x=x, y=figures, **look)
    figure.update_xaxes(title=escape(label, quote=False), tickvals=[row.x for row in rows])
    figure.update_yaxes(title=escape(metric, quote=False))
    return figure.update_traces(hovertemplate="%{x}: %{y:.1f}").update_layout(height=380)


def _estimates(rows: list[Row], metric: str) -> tuple[list[float | None], dict[str, Any]]:
    found = [estimate(values) if (values := row.values.get(metric)) else None for row in rows]
    margins = [own and own.margin for own in found]
    return [own.mean if own else None for own in found], {"array": margins, "thickness": 1.2}


_PAPER: dict[str, Any] = {
    "name": "Paper",
    "mode": "markers",
    "marker_symbol": "diamond-open",
    "marker_size": 10,
    "marker_line_width": 2,
    "marker_color": palette.ORANGE,
}
