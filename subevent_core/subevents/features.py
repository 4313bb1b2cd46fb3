"""What the classifier knows of a pair besides its graph: where the mentions lie, and likeness."""

import numpy as np
import torch
from torch import Tensor

from subevent_core.document import Document
from subevent_core.mentions import particulars
from subevent_core.normalise import normalise
from subevent_core.subevents import cohesion
from subevent_core.subevents.pairs import Layout

_EDGES = np.array([1, 2, 3, 4, 6, 8, 12, 20, 40])
_BUCKETS = len(_EDGES) + 1
_COHESION_EDGES = np.array([0.04, 0.05, 0.06, 0.07, 0.08, 0.095, 0.115, 0.15])
#: How two mentions' particulars of one kind stand to each other. 0 to 2: either or both have none.
_EQUAL, _SHARED, _WITHIN, _CLASH = range(3, 7)


def values(*, clashes: bool, subjects: bool) -> int:
    """How many values the features can take together."""
    return (9 + subjects + 2 * len(particulars.KINDS) * clashes) * _BUCKETS


class PairFeatures:
    """Bucketed features of any pairs of a document.

    Args:
        clashes: Also compare the mentions' particulars.
        subjects: Also give the weakest cohesion between the mentions' sentences.
    """

    def __init__(
        self, document: Document, layout: Layout, *, clashes: bool, subjects: bool
    ) -> None:
        self._weak_ends = None
        if subjects:  # For each sentence and edge, how many sentence ends before it are weaker.
            weak = cohesion.cohesion(document)[:, None] < _COHESION_EDGES
            self._weak_ends = np.pad(weak, ((1, 0), (0, 0))).cumsum(0)
        self._clashes = _Clashes(document, layout) if clashes else None
        forms = [normalise(document.words[word].text).casefold() for word in layout.events]
        self._forms = np.unique(forms, return_inverse=True)[1]
        _, self._stems, counts = np.unique(
            [form[: cohesion.STEM] for form in forms], return_inverse=True, return_counts=True
        )
        self._repeats = counts[self._stems]
        self._words = layout.events
        self._sentences = layout.tree.sentences[layout.events]

    def __call__(self, pairs: np.ndarray) -> Tensor:
        """Indices into one table of `values` embeddings. Shape (pairs, features)."""
        first, second = pairs.T
        counts = [
            self._sentences[second] - self._sentences[first],
            self._words[second] - self._words[first],
            second - first,
            self._sentences[first],
            self._sentences[second],
            first,
            self._repeats[first],
            self._repeats[second],
            (self._stems[first] == self._stems[second]).astype(int)
            + (self._forms[first] == self._forms[second]),
        ]
        buckets = np.searchsorted(_EDGES, np.stack(counts, axis=1), side="right")
        if self._clashes:
            buckets = np.hstack([buckets, self._clashes(first, second)])
        if self._weak_ends is not None:
            here, there = self._weak_ends[self._sentences[pairs.T]]
            buckets = np.hstack([buckets, (here == there).sum(1, keepdims=True)])
        return torch.from_numpy(buckets + _BUCKETS * np.arange(buckets.shape[1]))


class _Clashes:
    """Compares each kind of particular twice: the mentions' own, and else their sentences'."""

    def __init__(self, document: Document, layout: Layout) -> None:
        shape = len(layout.events), 2 * len(particulars.KINDS)
        # A set is 64 bits. Values take them in turn, so those near each other never share one.
        self._sets, bits = np.zeros(shape, np.uint64), dict[int, dict[object, int]]()
        self._low, self._high = np.full(shape, np.nan), np.full(shape, np.nan)
        for row, (own, around) in enumerate(
            particulars.of_mentions(document, layout.events.tolist())
        ):
            for offset, found in enumerate((own, around | own)):
                for kind, items in found.items():
                    column = 2 * particulars.KINDS.index(kind) + offset
                    known = bits.setdefault(column, {})
                    taken = {known.setdefault(item, len(known) % 64) for item in sorted(items)}
                    self._sets[row, column] = sum(1 << bit for bit in taken)
                    if kind != "name":
                        self._low[row, column], self._high[row, column] = min(items), max(items)

    def __call__(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        a, b = self._sets[first], self._sets[second]
        within = (self._low[first] <= self._high[second]) & (self._low[second] <= self._high[first])
        return np.select(
            [(a == 0) | (b == 0), a == b, (a & b) != 0, within],
            [(a != 0) + 2 * (b != 0), _EQUAL, _SHARED, _WITHIN],
            _CLASH,
        )
