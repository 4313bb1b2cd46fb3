"""Precision against recall, and calibration, when each pair is decided alone by a threshold."""

import numpy as np
import pandas as pd

from subevent_core.analysis.run import Run, remembered
from subevent_core.analysis.slices import link_counts
from subevent_core.scoring.calibration import Calibration
from subevent_core.scoring.f1 import f1, ratio

STEPS = 100


@remembered
def likeliest_link(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's likeliest scored label: its probability, 0 if unknown, and whether it is gold."""
    probabilities = np.nan_to_num(run.probabilities) * run.scheme.marks(run.scheme.scored)
    best = probabilities.max(1)
    return best, (probabilities.argmax(1) == run["gold"]) & (best > 0)


@remembered
def steps(run: Run) -> np.ndarray:
    """The highest threshold that each pair reaches, in hundredths."""
    thresholds = (np.arange(1, STEPS + 1) / STEPS).astype(np.float32)
    return np.searchsorted(thresholds, likeliest_link(run)[0], side="right")


def has_probabilities(run: Run) -> bool:
    """Whether there is a curve to draw."""
    return bool(likeliest_link(run)[0].any())


def precision_recall(run: Run, rows: np.ndarray) -> pd.DataFrame:
    """`precision`, `recall` and `f1` at each threshold from 0.01 to 1, which is the index."""
    weights, right = run["weight"][rows], likeliest_link(run)[1][rows]
    predicted, correct = (
        np.bincount(steps(run)[rows], counts, STEPS + 1)[::-1].cumsum()[::-1][1:]
        for counts in (weights, weights * right)
    )
    gold = np.full(STEPS, weights @ link_counts(run)[2][rows])
    scores = {
        "precision": ratio(100 * correct, predicted),
        "recall": ratio(100 * correct, gold, 0),
        "f1": f1(correct, predicted + gold, 0),
    }
    return pd.DataFrame(scores, index=np.arange(1, STEPS + 1) / STEPS)


def calibration(run: Run, rows: np.ndarray) -> Calibration:
    """Of each pair's likeliest link, where its probability is known."""
    probability, right = likeliest_link(run)
    rows = rows[probability[rows] > 0]
    return Calibration.of(probability[rows], right[rows], run["weight"][rows])


def errors_at(run: Run, threshold: float) -> np.ndarray:
    """Whether each pair would be a wrong or a missed link at this threshold."""
    linked = steps(run) >= round(threshold * STEPS)
    return np.where(linked, ~likeliest_link(run)[1], link_counts(run)[2])
