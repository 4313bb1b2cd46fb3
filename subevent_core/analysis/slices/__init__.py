"""Parts of a run, and its scores on them."""

import numpy as np
import pandas as pd
from msgspec import Struct

from subevent_core.analysis.run import Run, remembered
from subevent_core.analysis.run.bootstrap import totals
from subevent_core.analysis.slices.facets import TITLES, TRUE_NEGATIVE, TRUE_POSITIVE, facets
from subevent_core.scoring.bootstrap import interval
from subevent_core.scoring.f1 import f1

#: A breakdown shows this many of a facet's values, those with the most links.
MAX_VALUES = 40


class Slice(Struct, frozen=True, omit_defaults=True):
    """The pairs that have one of the given values for every facet named, and hold `search`.

    `search` is looked for, whatever its case, in both mentions and their sentences.
    """

    values: dict[str, tuple[str, ...]] = {}
    search: str = ""

    def __str__(self) -> str:
        parts = [f"{TITLES.get(name, name)}: {', '.join(v)}" for name, v in self.values.items()]
        return "; ".join(parts + [f'Text: "{self.search}"'] * bool(self.search)) or "All pairs"

    def where(self, **values: tuple[str, ...]) -> "Slice":
        """This slice with these facets set, or, given no values, unset."""
        return Slice({name: v for name, v in (self.values | values).items() if v}, self.search)

    def mask(self, run: Run) -> np.ndarray:
        """Whether each pair is in the slice and scored. A facet that the run lacks matches none."""
        chosen = run["weight"] > 0
        for name, wanted in self.values.items():
            chosen &= facets(run)[name].matches(wanted) if name in facets(run) else False
        if self.search:
            wanted_text = self.search.casefold()
            found = np.array([wanted_text in text for text in _searched(run)], dtype=bool)
            chosen &= found[run["a"]] | found[run["b"]]
        return np.asarray(chosen)

    def rows(self, run: Run) -> np.ndarray:
        """The row numbers of its pairs."""
        return np.flatnonzero(self.mask(run))


@remembered
def link_counts(run: Run) -> np.ndarray:
    """Whether each pair is a correct, a predicted and a gold link. Shape (3, pairs)."""
    scored = run.scheme.marks(run.scheme.scored)
    gold, predicted = scored[run["gold"]], scored[run["predicted"]]
    return np.stack([gold & (run["gold"] == run["predicted"]), predicted, gold])


@remembered
def linked(run: Run) -> np.ndarray:
    """Whether each pair is a link in the gold or the predictions. No other pair affects F1."""
    return np.asarray(link_counts(run).any(0))


def resampled_f1(run: Run, rows: np.ndarray, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Micro F1 of the rows with each of these codes. Shape (samples, values)."""
    rows = rows[linked(run)[rows]]
    cells = pd.Index(values).get_indexer(codes[rows])
    rows, cells = rows[cells >= 0], cells[cells >= 0]
    correct, predicted, gold = link_counts(run)[:, rows].astype(float)
    above, below = (totals(run, rows, cells, len(values), n) for n in (correct, predicted + gold))
    return f1(above, below)


def value_counts(run: Run, rows: np.ndarray, name: str) -> pd.DataFrame:
    """The `pairs`, `gold` links and `code` of each value that occurs, up to `MAX_VALUES`."""
    facet = facets(run)[name]
    codes, size = facet.codes[rows] + 1, len(facet.values) + 1
    pairs, gold = (
        np.bincount(part, minlength=size)[1:] for part in (codes, codes[link_counts(run)[2][rows]])
    )
    table = pd.DataFrame({"code": range(size - 1), "pairs": pairs, "gold": gold}, facet.values)
    return table[pairs > 0].nlargest(MAX_VALUES, ["gold", "pairs"]).sort_values("code")


def breakdown(run: Run, rows: np.ndarray, name: str) -> pd.DataFrame:
    """`value_counts` with `f1`, `f1_low` and `f1_high`."""
    table = value_counts(run, rows, name)
    samples = resampled_f1(run, rows, facets(run)[name].codes, table["code"].to_numpy())
    return with_intervals(table, "f1", samples)


def with_intervals(table: pd.DataFrame, name: str, samples: np.ndarray) -> pd.DataFrame:
    """`table` with a figure and its interval for each row. `samples`: shape (samples, rows)."""
    found = np.array([interval(column) for column in samples.T]).reshape(-1, 3)
    return table.assign(**dict(zip((name, f"{name}_low", f"{name}_high"), found.T, strict=True)))


def error_counts(run: Run, rows: np.ndarray) -> dict[str, int]:
    """The number of pairs with each type of error, the commonest first."""
    facet = facets(run)["outcome"]
    counts = np.bincount(facet.codes[rows], minlength=len(facet.values)).tolist()
    named = sorted(zip(facet.values, counts, strict=True), key=lambda item: -item[1])
    return {name: n for name, n in named if name not in (TRUE_POSITIVE, TRUE_NEGATIVE)}


@remembered
def _searched(run: Run) -> list[str]:
    return list((run.mentions["text"] + "\n" + run.mentions["context"]).str.casefold())
