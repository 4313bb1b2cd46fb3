"""Whether a label that is given a probability is right as often as that says."""

from dataclasses import dataclass

import numpy as np

from subevent_core.scoring.f1 import ratio

_BINS = 10


@dataclass(frozen=True)
class Calibration:
    """Each array has an entry for each tenth of probability that holds a pair.

    Attributes:
        pairs: How many it holds.
        weight: Their weights together.
        probability: Their mean probability.
        correct: The share of them that is right.
    """

    pairs: np.ndarray
    weight: np.ndarray
    probability: np.ndarray
    correct: np.ndarray

    @classmethod
    def of(
        cls, probability: np.ndarray, right: np.ndarray, weights: np.ndarray | None = None
    ) -> "Calibration":
        """From the probability of each pair's label, and whether that label is right."""
        weights = np.ones(len(right)) if weights is None else weights
        edges = (np.arange(1, _BINS) / _BINS).astype(probability.dtype)
        bins = np.searchsorted(edges, probability, side="right")
        pairs = np.bincount(bins, minlength=_BINS)
        weight, expected, correct = (
            np.bincount(bins, weights * values, _BINS)[pairs > 0]
            for values in (1, probability, right)
        )
        return cls(pairs[pairs > 0], weight, ratio(expected, weight), ratio(correct, weight))

    @property
    def error(self) -> float:
        """The mean gap between probability and accuracy over the pairs, in points."""
        gaps = np.abs(self.probability - self.correct)
        return float(ratio(100 * (gaps @ self.weight), self.weight.sum()))
