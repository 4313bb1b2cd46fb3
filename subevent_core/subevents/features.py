"""What the classifier knows of a pair besides its graph: where the mentions lie, and likeness."""

import numpy as np
import torch
from torch import Tensor

from subevent_core.document import Document
from subevent_core.normalise import normalise
from subevent_core.subevents.pairs import Layout

_EDGES = np.array([1, 2, 3, 4, 6, 8, 12, 20, 40])
_BUCKETS = len(_EDGES) + 1
#: How many values the features can take together.
VALUES = 9 * _BUCKETS
_STEM = 5


class PairFeatures:
    """Bucketed features of any pairs of a document."""

    def __init__(self, document: Document, layout: Layout) -> None:
        forms = [normalise(document.words[word].text).casefold() for word in layout.events]
        self._forms = np.unique(forms, return_inverse=True)[1]
        _, self._stems, counts = np.unique(
            [form[:_STEM] for form in forms], return_inverse=True, return_counts=True
        )
        self._repeats = counts[self._stems]
        self._words = layout.events
        self._sentences = layout.tree.sentences[layout.events]

    def __call__(self, pairs: np.ndarray) -> Tensor:
        """Indices into one table of `VALUES` embeddings. Shape (pairs, features)."""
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
        return torch.from_numpy(buckets + _BUCKETS * np.arange(len(counts)))
