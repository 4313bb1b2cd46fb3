"""The tables of an error analysis as escaped HTML, for the pages and the report alike.

An element with a `data-id` can be clicked in a page. `STYLES` must be loaded with them.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from subevent_core.analysis.cosine import Breakdown
from subevent_core.analysis.finder import Finding
from subevent_core.analysis.metrics import FIGURES
from subevent_core.figures import palette

STYLES = Path(__file__).parents[1] / "web" / "analysis.css"


def label(name: str) -> str:
    """A label with its mark."""
    style = palette.LABELS.get(name)
    mark = f'<span style="color:{style.colour}">{style.mark}</span> ' if style else ""
    return f'<span class="label">{mark}{escape(name)}</span>'


def grid(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    ids: Iterable[object] = (),
    chosen: object = None,
    numbers: Sequence[int] = (),
) -> str:
    """A table of cells that are HTML already.

    Args:
        ids: One for each row, to make the rows clickable.
        numbers: The columns to align right.
    """

    def cells(tag: str, row: Sequence[str]) -> str:
        aligned = (' class="number"' * (index in numbers) for index in range(len(row)))
        return "".join(f"<{tag}{a}>{cell}</{tag}>" for a, cell in zip(aligned, row, strict=True))

    body, names = [], iter(ids)
    for first, *rest in rows:
        if (id := next(names, None)) is None:
            body.append(f"<tr>{cells('td', [first, *rest])}</tr>")
        else:
            row = cells("td", [f"<mark{_target(id)}>{first}</mark>", *rest])
            body.append(f"<tr{_target(id, id == chosen)}>{row}</tr>")
    head = cells("th", [escape(title) for title in header])
    return f'<table class="lens-grid"><tr>{head}</tr>{"".join(body)}</table>'


def figure(row: pd.Series, name: str, digits: int = 1, sign: str = "") -> str:
    """A figure, with its interval in small print."""
    value, low, high = (row[name + end] for end in ("", "_low", "_high"))
    form = f"{sign}.{digits}f"
    bounds = "" if np.isnan(low) else f" <small>{low:{form}} to {high:{form}}</small>"
    return "–" if np.isnan(value) else f"{value:{form}}{bounds}"


def scores(table: pd.DataFrame) -> str:
    """`metrics.score_table`."""
    rows = (
        [label(str(name)), *(figure(row, column) for column in FIGURES), f"{row['gold']:,.0f}"]
        for name, row in table.iterrows()
    )
    return grid(["", "Precision", "Recall", "F1", "Gold"], rows, numbers=range(1, 5))


def confusion(counts: pd.DataFrame, chosen: tuple[str, str] | None = None) -> str:
    """Cells are shaded by their share of the gold row. A cell's id is its flattened index."""
    rows = []
    for down, (gold, row) in enumerate(counts.iterrows()):
        cells = []
        for across, (predicted, count) in enumerate(row.items()):
            share, id = count / max(row.sum(), 1), down * len(row) + across
            colour = palette.BLUE if gold == predicted else palette.ORANGE
            title = escape(f"Gold {gold}, predicted {predicted}: {share:.1%} of the row")
            cells.append(
                f'<td{_target(id, (gold, predicted) == chosen)} title="{title}" '
                f'style="background:{palette.tint(colour, 0.55 * share**0.5)}">'
                f"<mark{_target(id)}>{count:,}</mark></td>"
            )
        rows.append(f"<tr><td>{label(str(gold))}</td>{''.join(cells)}</tr>")
    head = "".join(f"<th>{label(name)}</th>" for name in counts.columns)
    return (
        f'<table class="lens-grid lens-matrix"><tr><th>Gold ↓ Predicted →</th>{head}</tr>'
        f"{''.join(rows)}</table>"
    )


def counts(title: str, found: Mapping[str, int], chosen: str | None = None) -> str:
    """Numbers of pairs as bars. A row's id is its name."""
    most = max([1, *found.values()])
    rows = (
        [escape(name), f"{n:,}", _range(f'<i class="bar" style="width:{n / most:.1%}"></i>')]
        for name, n in found.items()
    )
    return grid([title, "Pairs", ""], rows, ids=found, chosen=chosen, numbers=[1])


def breakdown(title: str, table: pd.DataFrame, overall: float) -> str:
    """`slices.breakdown`, with a line at the overall F1. A row's id is its value."""
    rows = (
        [
            escape(str(value)),
            *(f"{row[name]:,.0f}" for name in ("pairs", "gold")),
            figure(row, "f1"),
            _interval(row, "f1", overall, 0, 100),
        ]
        for value, row in table.iterrows()
    )
    return grid([title, "Pairs", "Gold links", "F1", ""], rows, ids=table.index, numbers=[1, 2, 3])


def findings(found: Sequence[Finding]) -> str:
    """`finder.worst_slices`. A row's id is its rank, from 0."""
    rows = (
        [
            escape(str(f.slice)),
            f"{f.f1:.1f}",
            f"{f.ceiling:.1f}",
            f"{f.links:,}",
            f"{f.documents:,}",
        ]
        for f in found
    )
    header = ["Slice", "F1", "At most", "Links", "Documents"]
    return grid(header, rows, ids=range(len(found)), numbers=range(1, 5))


def similarity(found: Breakdown) -> tuple[str, str]:
    """The mean similarity of each outcome, and how well similarity predicts labels."""
    means = (
        [str(name), f"{row['pairs']:,.0f}", figure(row, "mean", 3)]
        for name, row in found.table.iterrows()
    )
    names = {"output": "The system's output", "gold": "The gold label"}
    areas = [[title, figure(found.auc.loc[name], "auc", 3)] for name, title in names.items()]
    areas.append(["Gap, in distance from 0.5", figure(found.auc.loc["difference"], "auc", 3, "+")])
    return (
        grid(["Outcome", "Pairs", "Mean similarity"], means, numbers=[1, 2]),
        grid(["Cosine as a predictor of", "AUC"], areas, numbers=[1]),
    )


def differences(title: str, table: pd.DataFrame, *, clickable: bool = False) -> str:
    """`comparison.differences`, with a line at no difference."""
    reach = np.nan_to_num(table.filter(like="difference").abs().to_numpy()).max(initial=1)
    rows = (
        [
            escape(str(name)),
            *(_number(row[side], ".1f") for side in ("first", "second")),
            figure(row, "difference", sign="+"),
            _interval(row, "difference", 0, -1.1 * reach, 1.1 * reach),
            _number(row["p"], ".3f"),
        ]
        for name, row in table.iterrows()
    )
    header = [title, "A", "B", "B − A", "", "p"]
    return grid(header, rows, ids=table.index if clickable else (), numbers=[1, 2, 3, 5])


def _number(value: float, form: str) -> str:
    return "–" if np.isnan(value) else f"{value:{form}}"


def _target(id: object, chosen: bool = False) -> str:
    return f' data-id="{escape(str(id))}"' + ' class="chosen"' * chosen


def _interval(row: pd.Series, name: str, reference: float, least: float, most: float) -> str:
    values = [reference, *(row[name + end] for end in ("", "_low", "_high"))]
    line, point, low, high = (np.array(values) - least) / (most - least)
    parts = {
        "reference": (line, ""),
        "interval": (low, f"width:{high - low:.1%}"),
        "point": (point, ""),
    }
    return _range(
        "".join(
            f'<i class="{kind}" style="left:{left:.1%};{css}"></i>'
            for kind, (left, css) in parts.items()
            if not np.isnan(left)
        )
    )


def _range(content: str) -> str:
    return f'<div class="lens-range">{content}</div>'
