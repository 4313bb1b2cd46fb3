"""The pairs of a run, one by one, for reading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from subevent_core.analysis.run import MEASURES, Run, remembered
from subevent_core.analysis.slices.facets import confidence, outcome


@dataclass(frozen=True, slots=True)
class End:
    """One mention of a pair, as `Run.mentions` has it."""

    id: str
    text: str
    context: str
    offset: int
    start: int
    in_gold: bool


@dataclass(frozen=True, slots=True)
class PairRow:
    """`probabilities` and `measures` hold only what is known."""

    row: int
    group: int
    document: str
    language: str
    topic: str
    a: End
    b: End
    gold: str
    predicted: str
    outcome: str
    confidence: float | None
    probabilities: dict[str, float]
    measures: dict[str, int]


def pair_rows(run: Run, rows: Sequence[int] | np.ndarray) -> Iterator[PairRow]:
    """These pairs, in this order."""
    scheme, part = run.scheme, run.pairs.iloc[np.asarray(rows, dtype=int)]
    used = np.unique(part[["a", "b"]])
    columns = run.mentions.iloc[used][list(End.__slots__)].itertuples(index=False)
    ends = {index: End(*values) for index, values in zip(used.tolist(), columns, strict=True)}
    for pair in part.itertuples():
        gold, predicted = scheme.labels[pair.gold], scheme.labels[pair.predicted]
        given = {label: getattr(pair, f"p{n}") for n, label in enumerate(scheme.labels)}
        probabilities = {label: round(p, 6) for label, p in given.items() if p == p}
        yield PairRow(
            pair.Index,
            pair.group,
            run.about.groups[pair.group],
            pair.language,
            pair.topic,
            ends[pair.a],
            ends[pair.b],
            gold,
            predicted,
            outcome(scheme, gold, predicted),
            probabilities.get(predicted),
            probabilities,
            {name: int(n) for name in MEASURES if (n := getattr(pair, name)) == n},
        )


def surest_first(run: Run, mask: np.ndarray) -> np.ndarray:
    """The rows in `mask`, by falling confidence."""
    return np.asarray(_order(run)[mask[_order(run)]])


def wrong(run: Run) -> np.ndarray:
    """Whether each pair's predicted label differs from the gold."""
    return np.asarray(run["gold"] != run["predicted"])


@remembered
def _order(run: Run) -> np.ndarray:
    return np.argsort(-confidence(run), kind="stable")
