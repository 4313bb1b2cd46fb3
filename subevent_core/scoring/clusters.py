"""Scores of coreference clusters, from 0 to 100."""

from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment


def cluster_scores(gold: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """F1 of MUC, B-cubed and CEAF-e, and their mean, from each mention's two clusters.

    Singletons count, as is usual with gold mentions.
    """
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (gold, predicted))
    shared = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(shared, (rows, columns), 1)
    keys, responses, count = shared.sum(1, keepdims=True), shared.sum(0, keepdims=True), len(rows)
    links = count - np.count_nonzero(shared)
    recall, precision = ((shared**2 / sizes).sum() / count for sizes in (keys, responses))
    alike = 2 * shared / (keys + responses)
    scores = {
        "MUC": 200 * links / max(2 * count - sum(shared.shape), 1),
        "B-cubed": 200 * recall * precision / (recall + precision),
        "CEAF-e": 200 * alike[linear_sum_assignment(alike, True)].sum() / sum(shared.shape),
    }
    return {name: float(value) for name, value in scores.items()} | {
        "CoNLL": fmean(scores.values())
    }
