"""Percentile intervals from resampling whole documents, whose pairs are not independent."""

from functools import lru_cache

import numpy as np

from subevent_core.analysis.run import Run, remembered

SAMPLES = 1000
#: Beyond this many groups, they are dealt at random into this many bundles, which are resampled.
MAX_UNITS = 2000
_SEED = 0
#: At least 25% of resamples lack a given document, and at most 14% lack both of two.
_MOST_UNDEFINED = 0.2


def totals(
    run: Run, rows: np.ndarray, cells: np.ndarray, size: int, values: np.ndarray | None = None
) -> np.ndarray:
    """Weighted counts, or sums of `values`, in each cell. Shape (1 + `SAMPLES`, size).

    The first row is the run itself. Every call on a run draws the same documents, so differences
    between calls are paired.

    Args:
        rows: Row numbers of the pairs to count.
        cells: The cell of each of them, below `size`.
    """
    units = min(len(run.about.groups), MAX_UNITS)
    weights = run["weight"][rows] if values is None else run["weight"][rows] * values
    table = np.bincount(_units(run)[rows] * size + cells, weights, minlength=units * size)
    return np.asarray(_draws(units) @ table.reshape(units, size))


def interval(samples: np.ndarray) -> tuple[float, float, float]:
    """A figure and its 95% interval, from its value in each row of `totals`.

    Resamples in which it is undefined (NaN) are left out. A figure that rests on one document
    is the same in all the others, so it gets no interval.
    """
    defined = samples[1:][~np.isnan(samples[1:])]
    enough = len(defined) > (1 - _MOST_UNDEFINED) * SAMPLES
    low, high = np.percentile(defined, [2.5, 97.5]) if enough else (np.nan, np.nan)
    return float(samples[0]), float(low), float(high)


def ratio(above: np.ndarray, below: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """`above / below`, and `otherwise` where `below` is 0."""
    quotient = np.full(np.broadcast(above, below).shape, otherwise, dtype=float)
    return np.asarray(np.divide(above, below, out=quotient, where=below != 0))


@remembered
def _units(run: Run) -> np.ndarray:
    dealt = np.random.default_rng(_SEED).permutation(len(run.about.groups)) % MAX_UNITS
    return np.asarray(dealt[run["group"]])


@lru_cache(maxsize=4)
def _draws(units: int) -> np.ndarray:
    """How often each unit is drawn in each resample, below a row of ones."""
    if units == 1:
        return np.ones((1, 1))
    drawn = np.random.default_rng(_SEED).multinomial(units, np.full(units, 1 / units), SAMPLES)
    return np.vstack([np.ones(units), drawn])
