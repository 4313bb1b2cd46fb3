"""Score the pairs of one document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from subevent_core.document import LABELS, NOREL, Document, Relation
from subevent_core.encoder.attention import Attention, attended
from subevent_core.subevents import relevance, transport
from subevent_core.subevents.features import PairFeatures
from subevent_core.subevents.model import Reading, RelationHead
from subevent_core.subevents.pairs import Block, Layout
from subevent_core.subevents.pruning import KEPT, Graphs, choose, connect
from subevent_core.subevents.settings import Pruning

#: Of a longer text, so many words at a time are held in full precision. Parts under 32 MB would
#: come from the C library's heap, which they leave in fragments.
_WORDS_AT_ONCE = 8192
#: Pairs are scored a stretch of so many words at a time, and the near ones before the far ones.
_STRETCH, _NEAR = 2048, 256


@dataclass(frozen=True)
class PairScores:
    """What the model makes of each scored pair. Every array has one row a pair.

    Attributes:
        document: With its words, trees and mentions.
        pairs: Indices into the document's mentions, in text order. Shape (pairs, 2).
        probabilities: Calibrated, in the order of `LABELS`, before decoding. Shape (pairs, 4).
        labels: Indices into `LABELS`, after decoding.
        path_length: Tree steps between the two events.
        candidates: The number of words that could be kept.
        kept: The number that were.
    """

    document: Document
    pairs: np.ndarray
    probabilities: np.ndarray
    labels: np.ndarray
    path_length: np.ndarray
    candidates: np.ndarray
    kept: np.ndarray

    def relations(self, *, include_norel: bool = False) -> tuple[Relation, ...]:
        """The decoded pairs, each with the probability of its label."""
        return listed(self.document, self.pairs, self.labels, self.probabilities, include_norel)


def listed(
    document: Document,
    pairs: np.ndarray,
    labels: np.ndarray,
    probabilities: np.ndarray,
    include_norel: bool = False,
) -> tuple[Relation, ...]:
    """Decoded pairs as relations."""
    shown = np.flatnonzero((labels != LABELS.index(NOREL)) | include_norel)
    ids = [mention.id for mention in document.mentions]
    columns = pairs[shown], labels[shown], probabilities[shown, labels[shown]].round(6)
    return tuple(
        Relation(ids[source], ids[target], LABELS[label], probability)
        for (source, target), label, probability in zip(*(c.tolist() for c in columns), strict=True)
    )


class PairScorer:
    """A relation head on a parsed document with mentions. Shared work is done once."""

    def __init__(
        self,
        head: RelationHead,
        document: Document,
        vectors: Tensor,
        output: str,
        attention: Sequence[Attention] = (),
    ) -> None:
        self.head, self.document, self.vectors = head, document, vectors
        self.layout = Layout(document)
        clashes, subjects = head.config.clashes, head.config.subjects
        self.features = PairFeatures(document, self.layout, clashes=clashes, subjects=subjects)
        self.output, self.attention = output, attention
        self._compared: dict[str, Tensor] = {}

    @cached_property
    def _reading(self) -> Reading:
        events, read = torch.from_numpy(self.layout.events), self.head.read
        if len(self.vectors) <= _WORDS_AT_ONCE:
            return read(self.vectors, events, self.output)
        words = [read(part, events[:0], self.output).words for part in self._parts()]
        named = [
            read(self.vectors[some], torch.arange(len(some)), self.output)
            for some in events.split(_WORDS_AT_ONCE)
        ]
        mentions, units = (
            torch.cat([n.mentions for n in named], 1),
            torch.cat([n.units for n in named]),
        )
        return Reading(torch.cat(words), mentions, units, self.output)

    @cached_property
    def _relevance(self) -> Tensor | None:
        if self.head.relevance is None:
            return None
        return torch.cat([self.head.odds(part) for part in self._parts()]).detach()

    def _parts(self) -> list[Tensor]:
        return list(self.vectors.split(_WORDS_AT_ONCE))

    def _cost_vectors(self, settings: Pruning) -> Tensor:
        if self.head.project.weight.requires_grad:  # While a head learns, they may change.
            return self.head.cost_vectors(self.vectors, settings)
        if settings.equations not in self._compared:
            self._compared[settings.equations] = self.head.cost_vectors(self.vectors, settings)
        return self._compared[settings.equations]

    def blocks(self, pairs: np.ndarray, settings: Pruning) -> Iterator[tuple[Block, Tensor]]:
        """The pairs in blocks, each with its words' vectors as the cost compares them."""
        if len(pairs):
            compared = self._cost_vectors(settings)
            for block in self.layout.blocks(
                pairs, context=settings.context, device=self.vectors.device
            ):
                if settings.equations == "learned" and self._relevance is not None:
                    block = replace(block, relevance=relevance.in_block(self._relevance, block))
                yield block, compared[block.span.start : block.span.stop]

    def graphs(self, pairs: np.ndarray) -> Iterator[tuple[Block, Graphs]]:
        """The pruned graphs of the pairs, a block at a time."""
        settings = self.head.config.pruning
        for block, compared in self.blocks(pairs, settings):
            kept, weights = choose(block, transport.solve(block, compared, settings), settings)
            yield block, connect(block, kept, weights)

    def classify(self, pairs: np.ndarray, graphs: Graphs) -> np.ndarray:
        """Raw scores of pairs with these graphs. Shape (pairs, labels)."""
        device = self.vectors.device
        indices, known = torch.from_numpy(pairs).to(device), self.features(pairs).to(device)
        attention = attended(self.attention, indices).to(device)
        scores: Tensor = self.head(self._reading, graphs, indices, known, attention)
        return scores.mean(0).cpu().numpy()

    def score(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Raw scores, and each pair's path length, candidates and kept words. Shape (3, pairs).

        Running out of GPU memory halves the pairs and goes on.
        """
        try:
            return self._score(pairs)
        except torch.OutOfMemoryError:
            if len(pairs) < 2:
                raise
        first, second = (self.score(half) for half in np.array_split(pairs, 2))
        return np.concatenate([first[0], second[0]]), np.hstack([first[1], second[1]])

    def _score(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = np.empty((len(pairs), len(LABELS)))
        counts = np.empty((3, len(pairs)), dtype=int)
        # A block covers all the words between its pairs, so those of a like distance share one.
        first, second = self.layout.events[pairs].T
        distance = np.log2(np.maximum(abs(second - first) / _NEAR, 1)).astype(int)
        order, end = np.lexsort((distance, first // _STRETCH)), 0
        for block, graphs in self.graphs(pairs[order]):
            part = order[end : (end := end + len(graphs.sizes))]
            scores[part] = self.classify(pairs[part], graphs)
            candidates = transport.candidates(block, self.head.config.pruning).sum(1)
            kept = graphs.pair_of_node()[graphs.roles == KEPT].bincount(minlength=len(candidates))
            counts[:, part] = torch.stack([block.path.sum(1) - 1, candidates, kept]).cpu().numpy()
        return scores, counts
