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
from subevent_core.subevents.pruning import Graphs
from subevent_core.subevents.scoring import PairScorer
from subevent_core.subevents.shortlist import Shortlist
from subevent_core.syntax.parser import Parser
from subevent_core.syntax.trankit.parser import Trankit
from subevent_core.training.cache import cached_attention, cached_vectors
from subevent_core.training.relations.calibration import Scored, gold_labels
from subevent_core.training.relations.contrasts import Contrast
from subevent_core.training.relations.trials import Trials


@dataclass(frozen=True)
class Encoded:
    """A parsed gold document with its word vectors.

    Attributes:
        pairs: Those that the first pass chose. Shape (pairs, 2).
        attention: Between its mentions, by encoder, for a head that reads it.
        corpus: The name of its corpus. Empty for a user's files.
        contrast: For a version of a minimal pair, how it differs from the other.
        graphs: Its pruned graphs by number of pairs, for heads that differ in their seed alone.
        taught: A teacher's probabilities for every scored pair. Shape (pairs, labels).
        teacher_weight: Their share in the targets, beside the gold labels.
        trials: What its links lose when words are hidden, for the learned cost.
    """

    document: Document
    pairs: np.ndarray
    vectors: Tensor
    attention: tuple[Attention, ...] = ()
    corpus: str = ""
    contrast: Contrast | None = None
    graphs: dict[int, Graphs] = field(default_factory=dict)
    taught: np.ndarray | None = None
    teacher_weight: float = 0.0
    trials: Trials | None = None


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
    documents: Sequence[Document], model: RelationConfig, pool: EncoderPool, *, base: str
) -> list[Encoded]:
    """The documents with the pairs that `base` chooses, and what `model` reads of its encoders."""
    shortlist = Shortlist.load(models.head_file(base, "shortlist"))

    def pairs(document: Document) -> np.ndarray:
        layers = shortlist.config.encoders
        return shortlist.pairs(document, lambda: cached_vectors([document], layers, pool)[0])

    if model.attention:
        read = cached_attention(documents, model.encoders, pool)
    else:
        read = [(vectors, ()) for vectors in cached_vectors(documents, model.encoders, pool)]
    return [
        Encoded(document, pairs(document), *own, corpus=origin(document).corpus)
        for document, own in zip(documents, read, strict=True)
    ]


class Example:
    """A document's pairs with their gold labels.

    Attributes:
        targets: The probabilities to learn. Shape (pairs, labels).
        changed: Marks the pairs whose label differs in the other version of a minimal pair.
        twins: The same for both versions of a minimal pair, and for no other example.
        live: The graphs change as the model learns. Otherwise they are computed once.
    """

    def __init__(self, head: RelationHead, source: Encoded, *, listed_only: bool) -> None:
        self.document, self.corpus, self._graphs = source.document, source.corpus, source.graphs
        vectors = source.vectors.to(head.standardise.mean.device)
        own, outputs = origin(self.document).classifier, head.config.outputs
        self.output = own if own in outputs else outputs[0]
        self.scorer = PairScorer(head, self.document, vectors, self.output, source.attention)
        self.live = head.config.learned_cost
        self.twins = source.contrast.pair if source.contrast else self
        pairs, changed = source.pairs, _changed(source)
        protocol = origin(self.document).protocol if listed_only else None
        labels, weights = gold_labels(self.document, pairs, protocol)
        if changed.any():  # The rest of an edited article is as in the article itself.
            weights *= np.isin(pairs, pairs[changed]).any(1)
        self.pairs, self.labels, self.changed = (a[weights > 0] for a in (pairs, labels, changed))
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


def _changed(source: Encoded) -> np.ndarray:
    changed = source.contrast.changed if source.contrast else frozenset()
    ids = [mention.id for mention in source.document.mentions]
    return np.array([{ids[a], ids[b]} in changed for a, b in source.pairs.tolist()], dtype=bool)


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
        # Only the words and mentions that these pairs use are projected.
        used, nodes = pruned.words.unique(return_inverse=True)
        named, ends = torch.from_numpy(own).unique(return_inverse=True)
        heads = torch.from_numpy(scorer.layout.events)[named].to(used.device)
        vectors.append(scorer.vectors[used])
        events.append(torch.searchsorted(used, heads) + words)
        graphs.append(replace(pruned, words=nodes + words))
        pairs.append(ends + mentions)
        known.append(scorer.features(own))
        attention.append(attended(scorer.attention, torch.from_numpy(own)))
        words, mentions = words + len(used), mentions + len(named)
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
    return [Scored(e.document, e.pairs, scores[e], e.corpus) for e in found]
