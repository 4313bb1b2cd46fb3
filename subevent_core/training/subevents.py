"""Training of the relation head."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Annotated

import msgspec
import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor
from tqdm import tqdm

from subevent_core import models
from subevent_core.document import Document
from subevent_core.encoder.pool import EncoderPool, Layers
from subevent_core.errors import InputError
from subevent_core.subevents.decoding import NONE, SAME, OperatingPoint
from subevent_core.subevents.model import OUTPUTS, RelationConfig, RelationHead
from subevent_core.subevents.pairs import scored_pairs
from subevent_core.subevents.pruning import Graphs
from subevent_core.subevents.scoring import PairScorer
from subevent_core.syntax.parser import Parser
from subevent_core.training.cache import cached_vectors
from subevent_core.training.calibration import Scored, choose_point, gold_labels
from subevent_core.training.loop import Output
from subevent_core.training.recipe import Recipe, Sources, documents

#: Parsed gold documents with their word vectors.
Corpus = list[tuple[Document, Tensor]]


class RelationRecipe(Recipe, frozen=True, kw_only=True):
    """Settings for the relation head.

    Attributes:
        name: The head's file in the model folder: `relations`, or `path_only` for the comparison.
        base: The model whose parser gives the trees.
        norel_share: The share of unrelated pairs that an epoch samples. mSubEvent lists a
            sample of its own, which is used whole.
        repeat: How often an epoch shows a document, by its corpus's protocol. Others: once.
    """

    model: RelationConfig
    name: str = "relations"
    base: str = "fast"
    batch_words: int = 700
    norel_share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.3
    repeat: dict[str, float] = {}


class Example:
    """A gold document's pairs. Under a fixed cost, their graphs are computed once."""

    def __init__(self, scorer: PairScorer, *, listed_only: bool) -> None:
        self.scorer, document = scorer, scorer.document
        self.protocol = document.protocol
        self.output = OUTPUTS.index("msubevent" if self.protocol == "msubevent" else "main")
        pairs = scored_pairs(len(document.mentions))
        labels, weights = gold_labels(document, pairs, self.protocol if listed_only else None)
        self.pairs, self.labels, self.weights = (a[weights > 0] for a in (pairs, labels, weights))

    def graphs(self, chosen: np.ndarray) -> Graphs:
        """The graphs of the pairs that `chosen` marks."""
        if self.scorer.head.config.learned_cost:
            return self._prune(self.pairs[chosen])
        return self._fixed.take(torch.from_numpy(chosen).to(self.scorer.vectors.device))

    @cached_property
    def _fixed(self) -> Graphs:
        return self._prune(self.pairs)

    def _prune(self, pairs: np.ndarray) -> Graphs:
        with torch.autocast(self.scorer.vectors.device.type, enabled=False):
            return Graphs.join([graphs for _, graphs in self.scorer.graphs(pairs)])


@dataclass(frozen=True)
class Sample:
    """An example with the pairs that are used of it."""

    example: Example
    chosen: np.ndarray


class RelationTask:
    """Batches of whole documents. The dev score is average precision, as a mean over corpora."""

    def __init__(self, recipe: RelationRecipe, head: RelationHead, train: Corpus, dev: Corpus):
        self.recipe = recipe
        self.train, self.dev = examples(head, train), examples(head, dev)
        for name, found in (("train", self.train), ("dev", self.dev)):
            if not any((example.labels < SAME).any() for example in found):
                raise InputError(f"{name}: has no subevent links. Use files with gold relations.")

    def batches(self, random: Random) -> list[list[Sample]]:
        generator = np.random.default_rng(random.getrandbits(32))
        samples = []
        for example in self.train:
            share = 1 if example.protocol == "msubevent" else self.recipe.norel_share
            for _ in range(
                int(self.recipe.repeat.get(example.protocol or "", 1) + random.random())
            ):
                chosen = (example.labels != NONE) | (generator.random(len(example.pairs)) < share)
                if chosen.any():
                    samples.append(Sample(example, chosen))
        random.shuffle(samples)
        return self._grouped(samples)

    def forward(self, model: RelationHead, batch: list[Sample]) -> list[Output]:
        """Every member learns alone. Each output layer has its own mean loss."""
        scores = _scores(model, batch)
        labels = np.concatenate([s.example.labels[s.chosen] for s in batch])
        outputs = np.concatenate([np.full(s.chosen.sum(), s.example.output) for s in batch])
        found = []
        for output in np.unique(outputs):
            own = outputs == output
            gold = torch.from_numpy(labels[own].repeat(scores.size(1))).to(scores.device)
            found.append((scores[torch.from_numpy(own), :, output].flatten(0, 1), gold))
        return found

    def score(self, model: RelationHead) -> float:
        return fmean(self.precisions(model).values())

    def precisions(self, model: RelationHead) -> dict[str | None, float]:
        """The average precision of subevent links in each dev corpus."""
        groups = defaultdict(list)
        for example, scored in zip(self.dev, self.scored(model, self.dev), strict=True):
            links = OperatingPoint(output=example.output).probabilities(scored.scores)[:, :SAME]
            right = example.labels[:, None] == np.arange(SAME)
            groups[example.protocol].append((right.ravel(), links.ravel()))
        joined = {key: list(map(np.concatenate, zip(*group))) for key, group in groups.items()}
        return {k: 100 * average_precision_score(*v) for k, v in joined.items() if v[0].any()}

    @torch.no_grad()
    def scored(self, model: RelationHead, found: Sequence[Example]) -> list[Scored]:
        """Raw scores for all pairs of the examples."""
        batches = self._grouped([Sample(e, np.ones(len(e.pairs), dtype=bool)) for e in found])
        scores = torch.cat([_scores(model, batch).mean(1).cpu() for batch in batches])
        parts = scores.split([len(example.pairs) for example in found])
        return [
            Scored(example.scorer.document, example.pairs, part.double().numpy())
            for example, part in zip(found, parts, strict=True)
        ]

    def points(self, model: RelationHead, dev: Corpus) -> dict[str, OperatingPoint]:
        """Each protocol's point, from the dev documents of its corpus or else those at hand."""
        scored = self.scored(model, self.dev)
        own = {
            name: [s for s in scored if s.document.protocol == name]
            for name in ("hieve", "msubevent")
        }
        general, output = [s for s in scored if s.document.protocol != "msubevent"], 0
        if not general:
            general, output = self.scored(model, examples(model, dev, listed_only=False)), 1
        points = {
            "all-pairs": choose_point(general, "all-pairs", output),
            "hieve": choose_point(own["hieve"] or general, "hieve", output),
        }
        learned = own["msubevent"] and any(example.output for example in self.train)
        points["msubevent"] = (
            choose_point(own["msubevent"], "msubevent", 1) if learned else points["hieve"]
        )
        return points

    def _grouped(self, samples: Sequence[Sample]) -> list[list[Sample]]:
        batches: list[list[Sample]] = []
        words = self.recipe.batch_words
        for sample in samples:
            if words >= self.recipe.batch_words:
                batches.append([])
                words = 0
            batches[-1].append(sample)
            words += len(sample.example.scorer.vectors)
        return batches


def examples(head: RelationHead, corpus: Corpus, *, listed_only: bool = True) -> list[Example]:
    """The documents that have pairs to score."""
    device = head.standardise.mean.device
    found = (
        Example(PairScorer(head, document, vectors.to(device)), listed_only=listed_only)
        for document, vectors in corpus
        if len(document.mentions) > 1
    )
    return [example for example in found if len(example.pairs)]


def _scores(model: RelationHead, batch: Sequence[Sample]) -> Tensor:
    """Score several documents as if they were one. Shape (pairs, members, outputs, labels)."""
    vectors, events, graphs, pairs, known = [], [], [], [], []
    words = mentions = 0
    for sample in batch:
        scorer, own = sample.example.scorer, sample.example.pairs[sample.chosen]
        pruned = sample.example.graphs(sample.chosen)
        vectors.append(scorer.vectors)
        events.append(torch.from_numpy(scorer.layout.events + words))
        graphs.append(replace(pruned, words=pruned.words + words))
        pairs.append(torch.from_numpy(own + mentions))
        known.append(scorer.features(own))
        words, mentions = words + len(scorer.vectors), mentions + len(scorer.layout.events)
    device = vectors[0].device
    read = model.read(torch.cat(vectors), torch.cat(events))
    scores: Tensor = model(
        read, Graphs.join(graphs), torch.cat(pairs).to(device), torch.cat(known).to(device)
    )
    return scores


def prepare(sources: Sources, layers: Layers, *, base: str, pool: EncoderPool) -> Corpus:
    """Read, parse and encode gold documents."""
    found = documents(sources)
    parser = Parser.load(models.head_file(base, "parser")).to(pool.device)
    for index, document in enumerate(tqdm(found, desc="Parsing", leave=False, disable=None)):
        if not document.parsed:
            [vectors] = cached_vectors([document], parser.config.encoders, pool)
            found[index] = parser.parse(document, vectors.to(pool.device))
    return list(zip(found, cached_vectors(found, layers, pool), strict=True))


def fit_head(recipe: RelationRecipe, train: Corpus, dev: Corpus) -> tuple[RelationHead, float]:
    """A trained head with its operating points, and its score on dev."""
    if not train:
        raise InputError("train: has no documents. Name files with gold relations.")
    pool = recipe.pool()
    torch.manual_seed(recipe.seed)
    languages = tuple(sorted({document.language or "" for document, _ in train}))
    config = msgspec.structs.replace(recipe.model, width=train[0][1].size(1), languages=languages)
    head = RelationHead(config)
    head.standardise.fit(vectors for _, vectors in train)
    task = RelationTask(recipe, head.to(pool.device), train, dev)
    score = recipe.fit(head, task)
    head.config = msgspec.structs.replace(config, points=task.points(head, dev))
    return head, score


def train_subevents(recipe: RelationRecipe) -> float:
    """Train and save a relation head, and return its average precision on dev."""
    pool = recipe.pool()
    train, dev = (
        prepare(sources, recipe.model.encoders, base=recipe.base, pool=pool)
        for sources in (recipe.train, recipe.dev)
    )
    head, score = fit_head(recipe, train, dev)
    head.save(Path(recipe.output) / f"{recipe.name}.safetensors")
    return score
