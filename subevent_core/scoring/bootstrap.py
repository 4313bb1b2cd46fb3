"""Percentile intervals from resampling units, such as documents, with replacement."""

from functools import lru_cache

import numpy as np

SAMPLES = 1000
SEED = 0
#: At least 25% of resamples lack a given document, and at most 14% lack both of two.
_MOST_UNDEFINED = 0.2


@lru_cache(maxsize=4)
def draws(units: int) -> np.ndarray:
    """How often each unit is drawn in each resample, below a row of ones."""
    if units == 1:
        return np.ones((1, 1))
    drawn = np.random.default_rng(SEED).multinomial(units, np.full(units, 1 / units), SAMPLES)
    return np.vstack([np.ones(units), drawn])


def interval(samples: np.ndarray) -> tuple[float, float, float]:
    """A figure and its 95% interval, from its value in each row of `draws`.

    Resamples in which it is undefined (NaN) are left out. A figure that rests on one document
    is the same in all the others, so it gets no interval.
    """
    defined = samples[1:][~np.isnan(samples[1:])]
    enough = len(defined) > (1 - _MOST_UNDEFINED) * SAMPLES
    low, high = np.percentile(defined, [2.5, 97.5]) if enough else (np.nan, np.nan)
    return float(samples[0]), float(low), float(high)
