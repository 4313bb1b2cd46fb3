"""Scores of coreference clusters, and coreference predictions as runs. Scores run to 100."""

from statistics import fmean

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from subevent_core.analysis.pair_table import run_from_table
from subevent_core.analysis.run import Run, Scheme
from subevent_core.coreference.inputs import Given
from subevent_core.coreference.outcome import Outcome
from subevent_core.errors import InputError
from subevent_core.formats.pairs import IDENTITY, LABELS, NONE

SCHEME = Scheme(LABELS, LABELS, NONE, None, IDENTITY)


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


def run_of(given: Given, outcome: Outcome, *, system: str) -> Run:
    """A run for Error analysis and Compare. Intervals resample topics, if there are several."""
    if not given.rows or any(row.label is None for row in given.rows):
        raise InputError(f"{given.name}: a run needs a label in every row. Add the missing ones.")
    table = pd.DataFrame(given.rows).rename(columns={"label": "gold"})
    table["predicted"] = np.array(LABELS)[outcome.labels]
    if table["topic"].nunique() > 1:
        table["group"] = table["topic"]
    offsets = np.array([span.offset for span in given.topic.spans])
    table[["offset_a", "offset_b"]] = offsets[given.topic.pairs]
    return run_from_table(
        table,
        SCHEME,
        probabilities=outcome.three_way.clip(0, 1),
        gold=given.name,
        system=system,
        model_labelled=given.model_labelled,
    )
