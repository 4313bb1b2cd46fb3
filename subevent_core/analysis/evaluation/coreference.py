"""Coreference predictions as runs."""

import numpy as np
import pandas as pd

from subevent_core.analysis.pair_table import run_from_table
from subevent_core.analysis.run import Run, Scheme
from subevent_core.coreference.inputs import Given
from subevent_core.coreference.models.outcome import Outcome
from subevent_core.errors import InputError
from subevent_core.formats.pairs import IDENTITY, LABELS, NONE

SCHEME = Scheme(LABELS, LABELS, NONE, None, IDENTITY)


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
