"""Precision, recall and F1, from 0 to 100."""

from dataclasses import dataclass

import numpy as np

from subevent_core.document import SUBEVENT_LABELS

Counts = np.ndarray | float


def ratio(above: Counts, below: Counts, otherwise: float = np.nan) -> np.ndarray:
    """`above / below`, and `otherwise` where `below` is 0."""
    quotient = np.full(np.broadcast(above, below).shape, otherwise, dtype=float)
    return np.asarray(np.divide(above, below, out=quotient, where=below != 0))


def f1(correct: Counts, predicted_and_gold: Counts, otherwise: float = np.nan) -> np.ndarray:
    """F1 from the correct links, and the predicted and gold links added together."""
    return ratio(200 * correct, predicted_and_gold, otherwise)


@dataclass(frozen=True)
class Score:
    """Precision, recall and F1 from counts, which may be weighted."""

    correct: float
    predicted: float
    gold: float

    @property
    def precision(self) -> float:
        return float(ratio(100 * self.correct, self.predicted, 0))

    @property
    def recall(self) -> float:
        return float(ratio(100 * self.correct, self.gold, 0))

    @property
    def f1(self) -> float:
        return float(f1(self.correct, self.predicted + self.gold, 0))


def link_score(found: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> Score:
    """The micro score over the two subevent labels, from each pair's indices into `LABELS`."""
    predicted, linked = found < len(SUBEVENT_LABELS), gold < len(SUBEVENT_LABELS)
    counted = predicted & (found == gold), predicted, linked
    return Score(*(float(weights @ pairs) for pairs in counted))
