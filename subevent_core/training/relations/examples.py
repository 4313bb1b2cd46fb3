"""Gold documents as the relation head's training sees them: parsed, encoded, pruned, batched."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from subevent_core.document import LABELS, Document
from subevent_core.encoder.attention import Attention, attended
from subevent_core.encoder.pool import EncoderPool
from subevent_core.nn import models
from subevent_core.scoring.protocols import origin
from subevent_core.subevents.model import RelationConfig, RelationHead
from subevent_core.subevents.pairs import scored_pairs
from subevent_core.subevents.pruning import Graphs
from subevent_core.subevents.scoring import PairScorer
from subevent_core.syntax.parser import Parser
from subevent_core.syntax.trankit.parser import Trankit
from subevent_core.training.cache import cached_attention, cached_vectors
from subevent_core.training.relations.calibration import Scored, gold_labels


@dataclass(frozen=True)
class Encoded:
    """A parsed gold document with its word vectors.

    Attributes:
        attention: Between its mentions, by encoder, for a head that reads it.
        graphs: Its pruned graphs by number of pairs, for heads that differ in their seed alone.
        taught: A teacher's probabilities for every scored pair. Shape (pairs, labels).
        teacher_weight: Their share in the targets, beside the gold labels.
    """

    document: Document
    vectors: Tensor
    attention: tuple[Attention, ...] = ()
    graphs: dict[int, Graphs] = field(default_factory=dict)
    taught: np.ndarray | None = None
    teacher_weight: float = 0.0


def parsed(
    documents: list[Document], *, parser: str, base: str, pool: EncoderPool
) -> list[Document]:
    """The documents with trees: their own, Trankit's, or those of the model `base`."""
    bare = [document for document in documents if not document.parsed]
    if parser == "trankit":
        trees = map(Trankit(pool.device).parse, bare)
    else:
        builtin = Parser.load(models.head_file(base, "parser")).to(pool.device)
        vectors = cached_vectors(bare, builtin.config.encoders, pool)
        trees = map(builtin.parse, bare, (own.to(pool.device) for own in vectors))
    progress = tqdm(documents, desc="Parsing", unit="doc", leave=False, disable=None)
    return [document if document.parsed else next(trees) for document in progress]


def encoded(
    documents: Sequence[Document], model: RelationConfig, pool: EncoderPool
) -> list[Encoded]:
    """The documents with what `model` reads of its encoders."""
    if not model.attention:
        return list(map(Encoded, documents, cached_vectors(documents, model.encoders, pool)))
    found = cached_attention(documents, model.encoders, pool)
    return [Encoded(document, *own) for document, own in zip(documents, found, strict=True)]


class Example:
    """A document's pairs with their gold labels.

    Attributes:
        targets: The probabilities to learn. Shape (pairs, labels).
        live: The graphs change as the model learns. Otherwise they are computed once.
    """

    def __init__(self, head: RelationHead, source: Encoded, *, listed_only: bool) -> None:
        self.document, self._graphs = source.document, source.graphs
        vectors = source.vectors.to(head.standardise.mean.device)
        own, outputs = origin(self.document).classifier, head.config.outputs
        self.output = own if own in outputs else outputs[0]
        self.scorer = PairScorer(head, self.document, vectors, self.output, source.attention)
        self.live = head.config.learned_cost
        pairs = scored_pairs(len(self.document.mentions))
        protocol = origin(self.document).protocol if listed_only else None
        labels, weights = gold_labels(self.document, pairs, protocol)
        self.pairs, self.labels = pairs[weights > 0], labels[weights > 0]
        self.targets = np.eye(len(LABELS))[self.labels]
        if source.taught is not None:
            self.targets += source.teacher_weight * (source.taught[weights > 0] - self.targets)

    def graphs(self, chosen: np.ndarray) -> Graphs:
        """The graphs of the pairs that `chosen` marks."""
        if self.live:
            return self._prune(self.pairs[chosen])
        if len(self.pairs) not in self._graphs:
            self._graphs[len(self.pairs)] = self._prune(self.pairs)
        return self._graphs[len(self.pairs)].take(torch.from_numpy(chosen))

    def _prune(self, pairs: np.ndarray) -> Graphs:
        learning = torch.is_grad_enabled() and self.scorer.head.config.learned_cost
        exact = torch.autocast(self.scorer.vectors.device.type, enabled=False)
        with exact, torch.set_grad_enabled(learning):
            return Graphs.join([graphs for _, graphs in self.scorer.graphs(pairs)])


def examples(head: RelationHead, corpus: Sequence[Encoded], *, listed_only: bool) -> list[Example]:
    """The documents that have pairs. With `listed_only`, those that their protocol scores."""
    found = (Example(head, source, listed_only=listed_only) for source in corpus)
    return [example for example in found if len(example.pairs)]


@dataclass(frozen=True)
class Sample:
    """An example, with a mask of the pairs that are used."""

    example: Example
    chosen: np.ndarray


def grouped(samples: Sequence[Sample], words: int) -> list[list[Sample]]:
    """Batches of at least `words` words, each for one output."""

    def output(sample: Sample) -> str:
        return sample.example.output

    batches: list[list[Sample]] = []
    for _, same in groupby(sorted(samples, key=output), output):
        size = words
        for sample in same:
            if size >= words:
                batches.append([])
                size = 0
            batches[-1].append(sample)
            size += len(sample.example.document.words)
    return batches


def batch_scores(head: RelationHead, batch: Sequence[Sample]) -> Tensor:
    """Score several documents as if they were one. Shape (members, pairs, labels)."""
    vectors, events, graphs, pairs, known, attention = [], [], [], [], [], []
    words = mentions = 0
    for sample in batch:
        scorer, own = sample.example.scorer, sample.example.pairs[sample.chosen]
        pruned = sample.example.graphs(sample.chosen)
        vectors.append(scorer.vectors)
        events.append(torch.from_numpy(scorer.layout.events + words))
        graphs.append(replace(pruned, words=pruned.words + words))
        pairs.append(torch.from_numpy(own + mentions))
        known.append(scorer.features(own))
        attention.append(attended(scorer.attention, torch.from_numpy(own)))
        words, mentions = words + len(scorer.vectors), mentions + len(scorer.layout.events)
    device = vectors[0].device
    reading = head.read(torch.cat(vectors), torch.cat(events), batch[0].example.output)
    by_pair = (torch.cat(parts).to(device) for parts in (pairs, known, attention))
    scores: Tensor = head(reading, Graphs.join(graphs), *by_pair)
    return scores


@torch.no_grad()
def scored(head: RelationHead, found: Sequence[Example]) -> list[Scored]:
    """Raw scores for all pairs of the examples."""
    scores: dict[Example, np.ndarray] = {}
    for batch in grouped([Sample(e, np.ones(len(e.pairs), dtype=bool)) for e in found], 300):
        parts = batch_scores(head, batch).mean(0).cpu().split([len(s.chosen) for s in batch])
        scores |= {s.example: part.double().numpy() for s, part in zip(batch, parts, strict=True)}
    return [Scored(example.document, example.pairs, scores[example]) for example in found]
