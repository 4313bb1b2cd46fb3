"""Precision, recall and F1 of a run, from 0 to 100, with intervals over documents."""

import numpy as np
import pandas as pd

from subevent_core.analysis.run import Run, Scheme, remembered
from subevent_core.analysis.run.bootstrap import totals
from subevent_core.scoring.bootstrap import interval
from subevent_core.scoring.f1 import f1, ratio

MICRO, MACRO = "Micro", "Macro"
FIGURES = ("precision", "recall", "f1")


@remembered
def counted(run: Run) -> np.ndarray:
    """The rows that the run's protocol scores."""
    return np.flatnonzero(run["weight"] > 0)


@remembered
def cells(run: Run) -> np.ndarray:
    """Each pair's place in the flattened confusion matrix."""
    return np.asarray(run["gold"].astype(int) * len(run.scheme.labels) + run["predicted"])


def confusion(run: Run, rows: np.ndarray | None = None) -> pd.DataFrame:
    """Numbers of pairs, unweighted, with gold labels down and predicted labels across."""
    labels = list(run.scheme.labels)
    chosen = cells(run)[counted(run) if rows is None else rows]
    counts = np.bincount(chosen, minlength=len(labels) ** 2).reshape(len(labels), -1)
    return pd.DataFrame(counts, index=labels, columns=labels)


def resampled(run: Run, rows: np.ndarray | None = None) -> np.ndarray:
    """Weighted confusion matrices, the run's own first. Shape (samples, labels, labels)."""
    rows, size = counted(run) if rows is None else rows, len(run.scheme.labels)
    return totals(run, rows, cells(run)[rows], size * size).reshape(-1, size, size)


def figures(matrices: np.ndarray, chosen: np.ndarray) -> dict[str, np.ndarray]:
    """Micro scores over the chosen labels, for confusion matrices in the last two axes.

    A score is 0 where its divisor is, and NaN where the labels are neither gold nor predicted.
    """
    correct = np.diagonal(matrices, axis1=-2, axis2=-1) @ chosen
    predicted, gold = matrices.sum(-2) @ chosen, matrices.sum(-1) @ chosen
    both = f1(correct, predicted + gold)
    precision, recall = (ratio(100 * correct, n, 0) + 0 * both for n in (predicted, gold))
    return {"precision": precision, "recall": recall, "f1": both}


def all_figures(matrices: np.ndarray, scheme: Scheme) -> dict[str, dict[str, np.ndarray]]:
    """`figures` for the micro and macro averages of the scored labels, and for each label."""
    each = {label: figures(matrices, scheme.marks((label,))) for label in scheme.labels}
    macro = {
        name: np.nan_to_num([each[label][name] for label in scheme.scored]).mean(0)
        for name in FIGURES
    }
    micro = figures(matrices, scheme.marks(scheme.scored))
    return {MICRO: micro, MACRO: {name: macro[name] + 0 * micro["f1"] for name in FIGURES}} | each


def score_table(run: Run, rows: np.ndarray | None = None) -> pd.DataFrame:
    """A row for each average and label: `gold` pairs, and each figure with `_low` and `_high`."""
    support = confusion(run, rows).sum(axis=1)
    table = {}
    for label, samples in all_figures(resampled(run, rows), run.scheme).items():
        row = {"gold": support.get(label, support[list(run.scheme.scored)].sum())}
        for name in FIGURES:
            value, row[f"{name}_low"], row[f"{name}_high"] = interval(samples[name])
            row[name] = np.nan_to_num(value)
        table[label] = row
    return pd.DataFrame.from_dict(table, orient="index")


def micro(run: Run, rows: np.ndarray | None = None) -> pd.Series:
    """The micro row of `score_table`."""
    return score_table(run, rows).loc[MICRO]
