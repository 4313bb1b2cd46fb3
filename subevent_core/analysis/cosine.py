"""Does a system follow lexical similarity? The cosines of its TP, FP, TN and FN pairs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from subevent_core.analysis.run import Run, Scheme
from subevent_core.analysis.run.bootstrap import totals
from subevent_core.analysis.slices import with_intervals
from subevent_core.scoring.bootstrap import interval
from subevent_core.scoring.f1 import ratio

if TYPE_CHECKING:
    from subevent_core.encoder.similarity import Progress, SentenceEmbedder

OUTCOMES = ("TP", "FP", "TN", "FN")
UNITS = {"mention": "text", "sentence": "context"}
#: The edges of the histograms. A bin holds its lower edge, and the last holds 1.
EDGES = np.linspace(-1, 1, 41).round(2)
_RESAMPLED_BINS = 64


@dataclass(frozen=True)
class Cosines:
    """Each pair's cosine similarity and its rank among the distinct values, and their origin."""

    values: np.ndarray
    ranks: np.ndarray
    source: str

    @classmethod
    def of(cls, values: np.ndarray, source: str = "") -> "Cosines":
        """Rank once, so that no slice needs sorting."""
        return cls(values, np.unique(values, return_inverse=True)[1], source)

    def between(self, low: float, high: float) -> np.ndarray:
        """Whether each pair's similarity is in this range, both ends included."""
        return (self.values >= low) & (self.values <= high)


@dataclass(frozen=True)
class Breakdown:
    """The similarities of a slice.

    Attributes:
        table: For each of `OUTCOMES`, its `pairs` and their `mean`, with `_low` and `_high`.
        histograms: Numbers of pairs between `EDGES`. Shape (outcomes, bins).
        auc: The area under the ROC curve of cosine as a predictor of the system's `output` and of
            the `gold` label, and the `difference` of their distances from 0.5, with intervals.
    """

    table: pd.DataFrame
    histograms: np.ndarray
    auc: pd.DataFrame

    @property
    def verdict(self) -> str:
        """The answer to the paper's question, in words."""
        output, gold, gap = (self.auc.loc[name] for name in ("output", "gold", "difference"))
        if np.isnan(gap["auc"]):
            return "No answer here: both the gold and the output need positive and negative pairs."
        if np.isnan(gap["auc_low"]):
            reading = "One document is too few to tell whether these differ."
        elif gap["auc_low"] > 0:
            reading = "The system follows similarity more than the gold labels do."
        elif gap["auc_high"] < 0:
            reading = "The system follows similarity less than the gold labels do."
        else:
            reading = (
                "There is no clear sign that the system leans on similarity more than the gold."
            )
        return (
            f"Cosine alone predicts the system's output with an AUC of {output['auc']:.2f}, and "
            f"the gold label with {gold['auc']:.2f} (0.5 is chance). {reading}"
        )


def cosines(
    run: Run,
    embedder: "SentenceEmbedder",
    unit: str = "mention",
    progress: "Progress | None" = None,
) -> Cosines:
    """The similarity of each pair's two mentions, or of their sentences."""
    texts = list(run.mentions[UNITS[unit]])
    values = embedder.cosines(texts, np.stack([run["a"], run["b"]], axis=1), progress)
    return Cosines.of(values, f"Cosine similarity of the {unit}s, by {embedder.name}")


def classes(scheme: Scheme) -> dict[str, tuple[str, ...]]:
    """The labels that may count as positive, by name. The first, the default, is any link."""
    links = tuple(label for label in scheme.scored if label != scheme.none) or scheme.scored
    return {" or ".join(links): links} | {label: (label,) for label in scheme.labels}


def outcomes(run: Run, positive: tuple[str, ...]) -> np.ndarray:
    """Each pair's index into `OUTCOMES`, when any of these labels counts as positive."""
    marks = run.scheme.marks(positive).astype(np.int8)
    return np.asarray(np.array([[2, 1], [3, 0]])[marks[run["gold"]], marks[run["predicted"]]])


def breakdown(run: Run, rows: np.ndarray, found: Cosines, positive: tuple[str, ...]) -> Breakdown:
    """Means and areas are weighted as the run's protocol weighs pairs. Counts are not."""
    kinds, values, size = outcomes(run, positive)[rows], found.values[rows], len(OUTCOMES)
    means = ratio(totals(run, rows, kinds, size, values), totals(run, rows, kinds, size))
    table = pd.DataFrame({"pairs": np.bincount(kinds, minlength=size)}, index=OUTCOMES)
    bins = np.searchsorted(EDGES[1:-1].astype(values.dtype), values, side="right")
    histograms = np.bincount(bins * size + kinds, minlength=(len(EDGES) - 1) * size)
    return Breakdown(
        with_intervals(table, "mean", means),
        histograms.reshape(-1, size).T,
        _areas(run, rows, found.ranks, kinds),
    )


def _areas(run: Run, rows: np.ndarray, ranks: np.ndarray, kinds: np.ndarray) -> pd.DataFrame:
    """The areas are exact. Their intervals come from the same ranks in coarser bins."""
    size, distinct, ranks = len(OUTCOMES), int(ranks.max()) + 1, ranks[rows]
    exact = np.bincount(ranks * size + kinds, run["weight"][rows], distinct * size)
    cells = ranks * _RESAMPLED_BINS // distinct * size + kinds
    coarse = totals(run, rows, cells, _RESAMPLED_BINS * size).reshape(-1, _RESAMPLED_BINS, size)
    areas = {}
    for name, marks in (("output", [1.0, 1, 0, 0]), ("gold", [1.0, 0, 0, 1])):
        samples = _auc(coarse, np.array(marks))
        areas[name] = samples - samples[0] + _auc(exact.reshape(-1, size), np.array(marks))
    output, gold = ((area - 0.5) * (-1 if area[0] < 0.5 else 1) for area in areas.values())
    found = {name: interval(area.clip(0, 1)) for name, area in areas.items()}
    found["difference"] = interval(output - gold)
    return pd.DataFrame.from_dict(found, orient="index", columns=["auc", "auc_low", "auc_high"])


def _auc(counts: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Ties count half. `counts`: shape (..., ranks, outcomes). `marks`: the positive outcomes."""
    positives, negatives = counts @ marks, counts @ (1 - marks)
    beaten = negatives.cumsum(-1) - negatives / 2
    return ratio((positives * beaten).sum(-1), positives.sum(-1) * negatives.sum(-1))
