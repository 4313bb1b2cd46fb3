"""Training of the two heads that read sentences: the parser and the trigger detector."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, groupby
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, Generic, TypeVar

import msgspec
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from subevent_core.document import Document, Word
from subevent_core.errors import InputError
from subevent_core.mentions.detector import DetectorConfig, TriggerDetector, tags
from subevent_core.nn.batching import by_length
from subevent_core.nn.lstm import ReaderConfig, Sentences
from subevent_core.scoring.scores import attachment, mention_score
from subevent_core.syntax.parser import LABELS, Parser
from subevent_core.training.cache import cached_vectors
from subevent_core.training.loop import Output
from subevent_core.training.recipe import Recipe, documents

Reader = TypeVar("Reader", Parser, TriggerDetector)


class SentenceRecipe(Recipe, frozen=True, kw_only=True):
    """An epoch samples at most `words_per_language`, so that no language drowns the others."""

    model: ReaderConfig
    batch_words: int = 800
    words_per_language: int = 80_000


class TriggerRecipe(SentenceRecipe, frozen=True, kw_only=True):
    model: DetectorConfig


@dataclass(frozen=True)
class TaggedSentence:
    """A sentence's vectors, and its targets of shape (words, ...)."""

    vectors: Tensor
    targets: Tensor
    language: str | None


class SentenceTask(ABC, Generic[Reader]):
    """Batches of sentences, and a dev score that is the mean over languages."""

    def __init__(
        self,
        recipe: SentenceRecipe,
        train: Sequence[Document],
        dev: Sequence[Document],
        targets: Callable[[Document], Tensor],
    ) -> None:
        self.recipe, self.pool = recipe, recipe.pool()
        self.vectors = cached_vectors(train, recipe.model.encoders, self.pool)
        self.dev = list(
            zip(dev, cached_vectors(dev, recipe.model.encoders, self.pool), strict=True)
        )
        self.examples = []
        for document, vectors in zip(train, self.vectors, strict=True):
            lengths = [len(span) for span in document.sentences()]
            for parts in zip(vectors.split(lengths), targets(document).split(lengths), strict=True):
                self.examples.append(TaggedSentence(*parts, document.language))

    def batches(self, random: Random) -> list[list[TaggedSentence]]:
        taken: Counter[str | None] = Counter()
        chosen = []
        for example in random.sample(self.examples, len(self.examples)):
            taken[example.language] += len(example.vectors)
            if taken[example.language] <= self.recipe.words_per_language:
                chosen.append(example)
        lengths = [len(example.vectors) * random.uniform(1, 1.1) for example in chosen]
        groups = [[chosen[i] for i in g] for g in by_length(lengths, self.recipe.batch_words)]
        return random.sample(groups, len(groups))

    @abstractmethod
    def forward(self, model: Reader, batch: list[TaggedSentence]) -> list[Output]: ...

    @abstractmethod
    def score(self, model: Reader) -> float: ...

    def pad(self, batch: list[TaggedSentence]) -> tuple[Sentences, Tensor]:
        device = self.pool.device
        targets = pad_sequence([example.targets for example in batch], batch_first=True)
        return Sentences.pad([example.vectors.to(device) for example in batch]), targets.to(device)

    def by_language(
        self, predict: Callable[[Document, Tensor], Document]
    ) -> list[list[tuple[Document, Document]]]:
        groups = defaultdict(list)
        for gold, vectors in self.dev:
            groups[gold.language].append((gold, predict(gold, vectors.to(self.pool.device))))
        return list(groups.values())

    def run(self, kind: Callable[[Any], Reader], name: str) -> float:
        torch.manual_seed(self.recipe.seed)
        config = msgspec.structs.replace(self.recipe.model, width=self.vectors[0].size(1))
        model = kind(config)
        model.reader.standardise.fit(self.vectors)
        model.to(self.pool.device)
        score = self.recipe.fit(model, self)
        model.save(Path(self.recipe.output) / f"{name}.safetensors")
        return score


class ParserTask(SentenceTask[Parser]):
    def forward(self, model: Parser, batch: list[TaggedSentence]) -> list[Output]:
        sentences, targets = self.pad(batch)
        heads, labels = targets.unbind(-1)
        arcs, scores, _ = model(sentences, heads)
        mask = sentences.mask
        return [(arcs[mask], heads[mask]), (scores[mask], labels[mask])]

    def score(self, model: Parser) -> float:
        return fmean(attachment(group)[0] for group in self.by_language(model.parse))


class TriggerTask(SentenceTask[TriggerDetector]):
    def __init__(
        self, recipe: TriggerRecipe, train: Sequence[Document], dev: Sequence[Document]
    ) -> None:
        super().__init__(recipe, train, dev, lambda document: torch.tensor(tags(document)))

    def forward(self, model: TriggerDetector, batch: list[TaggedSentence]) -> list[Output]:
        sentences, targets = self.pad(batch)
        return [(model(sentences)[sentences.mask], targets[sentences.mask])]

    def score(self, model: TriggerDetector) -> float:
        return fmean(mention_score(group).f1 for group in self.by_language(model.detect))


def train_parser(recipe: SentenceRecipe) -> float:
    """Train a parser on treebanks, and return its UAS on dev."""
    train, dev = (
        [passage for treebank in documents(sources) for passage in _passages(treebank)]
        for sources in (recipe.train, recipe.dev)
    )
    # Raw text has `del` where a treebank has `de el`: the parser learns to read both.
    train[::2] = [_contracted(passage) for passage in train[::2]]
    return ParserTask(recipe, train, dev, _arcs).run(Parser, "parser")


def train_triggers(recipe: TriggerRecipe) -> float:
    """Train a trigger detector on documents with mentions, and return its F1 on dev."""
    train, dev = documents(recipe.train), documents(recipe.dev)
    for document in (*train, *dev):
        if not document.marked:
            raise InputError(f"{document.id}: has no mentions to learn from. Use annotated files.")
    return TriggerTask(recipe, train, dev).run(TriggerDetector, "triggers")


def _passages(treebank: Document) -> Iterator[Document]:
    """Runs of sentences as short and as long as the texts that the encoder will see."""
    if not treebank.parsed:
        raise InputError(f"{treebank.id}: has no trees to learn from. Use CoNLL-U with heads.")
    first, count = 0, treebank.words[-1].sentence + 1
    for size in cycle([16, 2, 9, 1, 20, 5, 13]):
        if first >= count:
            return
        yield treebank.excerpt(first, first := first + size)


def _contracted(document: Document) -> Document:
    """The document with the parts of each contraction as one word, attached as its highest part."""
    if document.language == "en":  # English clitics are split in raw text too.
        return document
    old = document.words
    groups = [list(group) for _, group in groupby(range(len(old)), key=lambda i: old[i].start)]
    new_index = {index: number for number, group in enumerate(groups) for index in group}

    def depth(word: Word) -> int:
        return 0 if word.head is None else 1 + depth(old[word.head])

    words = []
    for group in groups:
        top = min((old[index] for index in group), key=depth)
        head = None if top.head is None else new_index[top.head]
        words.append(replace(top, text=document.text[top.start : top.end], head=head))
    return replace(document, words=tuple(words))


def _arcs(document: Document) -> Tensor:
    """Each word's head within its sentence, and its label. Shape (words, 2)."""
    arcs = []
    for span in document.sentences():
        for index in span:
            word = document.words[index]
            label = word.label.partition(":")[0]
            head = index if word.head is None else word.head
            arcs.append((head - span.start, LABELS.index(label if label in LABELS else "dep")))
    return torch.tensor(arcs)
