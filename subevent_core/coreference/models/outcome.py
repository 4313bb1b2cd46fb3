"""From a model's scores to labels, in each of the three set-ups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from subevent_core.coreference.data import APART, CLASSES, FIRST, IDENTICAL, SECOND, THREE_WAY
from subevent_core.coreference.models.settings import Setup
from subevent_core.scoring.calibration import Calibration
from subevent_core.scoring.f1 import f1

#: Indices into `formats.pairs.LABELS`.
IDENTITY, PART_WHOLE, NONE = range(3)


@dataclass(frozen=True)
class Outcome:
    """Probabilities of shape (pairs, classes), and one of the three labels for each pair."""

    probabilities: np.ndarray
    labels: np.ndarray

    @classmethod
    def likeliest(cls, probabilities: np.ndarray) -> "Outcome":
        """The outcome in which each pair has its likeliest label."""
        return cls(probabilities, _three_way(probabilities).argmax(1))

    @classmethod
    def join(cls, parts: Sequence["Outcome"]) -> "Outcome":
        """The outcomes as one, in order."""
        probabilities = np.concatenate([part.probabilities for part in parts])
        return cls(probabilities, np.concatenate([part.labels for part in parts]))

    @property
    def three_way(self) -> np.ndarray:
        """Shape (pairs, labels)."""
        return _three_way(self.probabilities)

    def take(self, rows: np.ndarray) -> "Outcome":
        """The outcome for some of the pairs."""
        return Outcome(self.probabilities[rows], self.labels[rows])

    def parted(self, rows: np.ndarray) -> "Outcome":
        """The outcome in which these pairs are NONE, with what identity had of the probability."""
        probabilities, labels = self.probabilities.copy(), self.labels.copy()
        probabilities[rows, APART] += probabilities[rows, IDENTICAL]
        probabilities[rows, IDENTICAL], labels[rows] = 0, NONE
        return Outcome(probabilities, labels)

    def tempered(self, temperature: np.ndarray | float) -> "Outcome":
        """The same labels, less sure of themselves where a pair's temperature is over 1."""
        before = self.three_way.clip(1e-12)
        after = softmax(np.log(before) / np.reshape(temperature, (-1, 1)), axis=1)
        return Outcome(
            self.probabilities * (after / before)[:, THREE_WAY[: len(CLASSES)]], self.labels
        )

    def typed(self) -> "Outcome":
        """The outcome, given that every pair corefers."""
        linked = (self.probabilities + 1e-12) * (np.array(CLASSES) != APART)
        return Outcome.likeliest(linked / linked.sum(1, keepdims=True))


def decide(scores: np.ndarray, setup: Setup, bias: np.ndarray) -> Outcome:
    """Labels from raw scores.

    Args:
        scores: Shape (stages, pairs, classes). A pipeline's first stage says whether a pair
            corefers, and its second gives the type.
        bias: Added for identity and for none. Shape (2,) or (pairs, 2).
    """
    shift = np.zeros(scores.shape[1:])
    shift[:, [IDENTICAL, APART]] = bias
    last = Outcome.likeliest(softmax(scores[-1] + shift, axis=1))
    if setup != "pipeline":
        return last if setup == "joint" else last.typed()
    shift[:, IDENTICAL] = 0
    apart, typed = softmax(scores[0] + shift, axis=1)[:, APART], last.typed()
    probabilities = typed.probabilities * (1 - apart[:, None])
    probabilities[:, APART] = apart
    return Outcome(probabilities, np.where(apart > 0.5, NONE, typed.labels))


def class_f1(gold: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each label's F1 from 0 to 100, or NaN where it is neither gold nor predicted."""
    counts = np.bincount(3 * THREE_WAY[gold] + labels, minlength=9).reshape(3, 3)
    return f1(counts.diagonal(), counts.sum(0) + counts.sum(1))


def macro_f1(gold: np.ndarray, labels: np.ndarray) -> float:
    """The mean F1 of the labels that occur."""
    return float(np.nanmean(class_f1(gold, labels)))


def best_bias(scores: np.ndarray, gold: np.ndarray, setup: Setup) -> np.ndarray:
    """The bias with the best macro F1, and the smallest of equals."""
    steps = np.arange(-1.5, 1.6, 0.25)
    grid = np.stack(np.meshgrid(steps, [0] if setup == "type" else steps), -1).reshape(-1, 2)
    ordered = grid[np.abs(grid).sum(1).argsort(kind="stable")]
    return np.array(max(ordered, key=lambda b: macro_f1(gold, decide(scores, setup, b).labels)))


def best_temperature(outcome: Outcome, gold: np.ndarray) -> float:
    """The temperature that makes the gold labels likeliest. A few pairs leave it near 1."""
    right = np.arange(len(gold)), THREE_WAY[gold]

    def loss(temperature: float) -> float:
        chances = outcome.tempered(temperature).three_way[right].clip(1e-12)
        return float(10 * np.log(temperature) ** 2 - np.log(chances).sum())

    return round(float(min(np.geomspace(0.25, 4, 81), key=loss)), 2)


def calibration_error(outcome: Outcome, gold: np.ndarray) -> float:
    """The `Calibration.error` of the labels that were chosen."""
    stated = outcome.three_way[np.arange(len(gold)), outcome.labels]
    return Calibration.of(stated, outcome.labels == THREE_WAY[gold]).error


def _three_way(probabilities: np.ndarray) -> np.ndarray:
    same, first, second, apart = probabilities[:, [IDENTICAL, FIRST, SECOND, APART]].T
    return np.column_stack([same, first + second, apart])
