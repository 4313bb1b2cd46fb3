"""A run's counts in resamples of whole documents, whose pairs are not independent."""

import numpy as np

from subevent_core.analysis.run import Run, remembered
from subevent_core.scoring.bootstrap import SEED, draws

#: Beyond this many groups, they are dealt at random into this many bundles, which are resampled.
MAX_UNITS = 2000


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
    return np.asarray(draws(units) @ table.reshape(units, size))


@remembered
def _units(run: Run) -> np.ndarray:
    dealt = np.random.default_rng(SEED).permutation(len(run.about.groups)) % MAX_UNITS
    return np.asarray(dealt[run["group"]])
