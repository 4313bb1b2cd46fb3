"""Training of the relation head."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Annotated, Literal

import numpy as np
import torch
from msgspec import Meta, field
from msgspec.structs import replace
from sklearn.metrics import average_precision_score
from torch import Tensor

from subevent_core.document import SUBEVENT_LABELS, Document
from subevent_core.encoder.attention import attended
from subevent_core.errors import InputError
from subevent_core.nn import models
from subevent_core.scoring.protocols import origin
from subevent_core.subevents.decoding import SAME, OperatingPoint
from subevent_core.subevents.model import RelationConfig, RelationHead
from subevent_core.subevents.pairs import scored_pairs
from subevent_core.training.loop import Count, Output
from subevent_core.training.recipe import Recipe, Sources, documents
from subevent_core.training.relations import examples as data
from subevent_core.training.relations import teaching
from subevent_core.training.relations.calibration import choose_point
from subevent_core.training.relations.examples import Encoded, Example, Sample
from subevent_core.training.relations.tuning import Tuned, TunedTask

#: What a recipe with an empty `model.encoders` reads, by the language of its training documents.
ENGLISH_ENCODERS = {"FacebookAI/roberta-base": (8, 11), "facebook/bart-large-mnli": (9, 12)}
MULTILINGUAL_ENCODERS = {"FacebookAI/xlm-roberta-base": (8, 10)}
#: A head's learning rate would wipe out what a pretrained encoder knows.
_FULL_RATE = 5e-5


class RelationRecipe(Recipe, frozen=True, kw_only=True):
    """Settings for the relation head.

    Attributes:
        name: The head's file in the model folder. `path_only` is the head to compare with.
        base: The model whose built-in parser gives the trees.
        tuning: Whether the encoder stays `frozen`, gains low-rank `adapters`, or learns in `full`.
        rank: Of the adapters.
        batch_words: A batch takes documents until it has this many words.
        batch_pairs: If given, a batch is instead at most this many pairs of one document.
        norel_share: The share of unrelated pairs that an epoch samples. mSubEvent lists a
            sample of its own, which is used whole.
        repeat: How often an epoch shows a document, by its corpus. Others: once.
        teacher: A model whose probabilities are mixed into the targets, by `teacher_weight`.
    """

    model: RelationConfig
    name: Literal["relations", "path_only"] = "relations"
    base: str = "fast"
    parser: Literal["builtin", "trankit"] = "builtin"
    tuning: Literal["frozen", "adapters", "full"] = "frozen"
    rank: Count = 8
    batch_words: Count = 700
    batch_pairs: Count | None = None
    norel_share: Annotated[float, Meta(gt=0, le=1)] = 0.3
    repeat: dict[str, float] = field(default_factory=dict)
    teacher: str = ""
    teacher_weight: Annotated[float, Meta(ge=0, le=1)] = 0.5

    def __post_init__(self) -> None:
        if unknown := self.repeat.keys() - {"hieve", "msubevent"}:
            raise ValueError(f"repeat.{min(unknown)} is unknown. Use hieve or msubevent")

    def reading(self, train: Sequence[Document]) -> "RelationRecipe":
        """This recipe, with encoders for the language of `train` if it names none."""
        if self.model.encoders:
            return self
        english = fmean(document.language == "en" for document in train) > 0.9
        layers = ENGLISH_ENCODERS if english else MULTILINGUAL_ENCODERS
        return replace(self, model=replace(self.model, encoders=layers))

    def parsed(self, sources: Sources) -> list[Document]:
        """The documents of `sources`, with trees from the recipe's parser."""
        return self.with_trees(documents(sources))

    def with_trees(self, found: list[Document]) -> list[Document]:
        """These documents, with trees from the recipe's parser."""
        return data.parsed(found, parser=self.parser, base=self.base, pool=self.pool())


class RelationTask:
    """The dev score is the average precision of subevent links, as a mean over corpora."""

    def __init__(
        self,
        recipe: RelationRecipe,
        head: RelationHead,
        train: Sequence[Encoded],
        dev: Sequence[Encoded],
    ) -> None:
        self.recipe = recipe
        self.train, self.dev = (data.examples(head, c, listed_only=True) for c in (train, dev))

    def batches(self, random: Random) -> list[list[Sample]]:
        generator = np.random.default_rng(random.getrandbits(32))
        samples = []
        for example in self.train:
            size, chance = len(example.pairs), self._thinned(example).sum(1)
            repeats = self.recipe.repeat.get(origin(example.document).corpus, 1)
            for _ in range(int(repeats + random.random())):
                chosen = generator.random(size) < chance
                part = generator.permutation(chosen.sum()) // (self.recipe.batch_pairs or size)
                parts = np.full(size, -1)
                parts[chosen] = part
                samples += [Sample(example, parts == number) for number in np.unique(part)]
        words = 1 if self.recipe.batch_pairs else self.recipe.batch_words
        batches = data.grouped(random.sample(samples, len(samples)), words)
        return random.sample(batches, len(batches))

    def forward(self, model: RelationHead, batch: list[Sample]) -> list[Output]:
        """Every member learns alone."""
        scores = data.batch_scores(model, batch)
        thinned = np.concatenate([self._thinned(s.example)[s.chosen] for s in batch])
        targets = torch.from_numpy(thinned / thinned.sum(1, keepdims=True)).to(scores)
        return [(scores.flatten(0, 1), targets.repeat(len(scores), 1))]

    def _thinned(self, example: Example) -> np.ndarray:
        """The chance that a pair has each label and is sampled. Shape (pairs, labels)."""
        share = 1 if origin(example.document).sampled else self.recipe.norel_share
        return np.asarray(example.targets * [1, 1, 1, share])

    def score(self, model: RelationHead) -> float:
        right: dict[str, list[bool]] = defaultdict(list)
        links: dict[str, list[float]] = defaultdict(list)
        for example, scored in zip(self.dev, data.scored(model, self.dev), strict=True):
            corpus = origin(example.document).corpus
            right[corpus] += (example.labels[:, None] == np.arange(SAME)).ravel().tolist()
            links[corpus] += (
                OperatingPoint().probabilities(scored.scores)[:, :SAME].ravel().tolist()
            )
        return 100 * fmean(
            average_precision_score(right[c], links[c]) for c in right if any(right[c])
        )


def operating_points(head: RelationHead, dev: Sequence[Encoded]) -> dict[str, OperatingPoint]:
    """Each protocol's point, from its corpus's dev documents. Without any, it is the default."""
    scored = data.scored(head, data.examples(head, dev, listed_only=True))
    hieve, msubevent = (
        [s for s in scored if origin(s.document).protocol == name]
        for name in ("hieve", "msubevent")
    )
    general = [s for s in scored if not origin(s.document).sampled]
    first, last = head.config.outputs[0], head.config.outputs[-1]
    if not general:
        general, first = data.scored(head, data.examples(head, dev, listed_only=False)), last
    default = choose_point(general, "all-pairs", first)
    return {
        "all-pairs": default,
        "hieve": choose_point(hieve, "hieve", first) if hieve else default,
        "msubevent": choose_point(msubevent, "msubevent", last) if msubevent else default,
    }


def fit_head(
    recipe: RelationRecipe, train: Sequence[Encoded], dev: Sequence[Encoded]
) -> tuple[RelationHead, float]:
    """A trained head with its operating points, and its score on dev."""
    pool = recipe.pool()
    torch.manual_seed(recipe.seed)
    width, layers = train[0].vectors.size(1), recipe.model.encoders
    first = next(iter(layers))
    lowest = replace(recipe.model, encoders={first: layers[first][:1]})
    [compared] = data.encoded([train[0].document], lowest, pool)
    head = RelationHead(
        replace(
            recipe.model,
            width=width,
            attention_width=_attention(train[0]).size(1),
            cost_width=compared.vectors.size(1),
            languages=tuple(sorted({source.document.language or "" for source in train})),
            outputs=tuple(sorted({origin(source.document).classifier for source in train})),
        )
    )
    head.standardise.fit(source.vectors for source in train)
    if head.config.attention:
        head.standardise_attention.fit(map(_attention, train))
    task = RelationTask(recipe, head.to(pool.device), train, dev)
    if recipe.tuning == "frozen":
        score = recipe.fit(head, task)
    else:
        tuned = Tuned(head, rank=recipe.rank if recipe.tuning == "adapters" else None)
        schedule = recipe.schedule
        if recipe.tuning == "full" and not schedule.encoder_rate:
            schedule = replace(schedule, encoder_rate=min(schedule.learning_rate, _FULL_RATE))
        score = replace(recipe, schedule=schedule).fit(tuned, TunedTask(task, task.dev))
        # An earlier seed's encoder maps the files, which Windows then cannot replace.
        pool.forget(str(own.resolve()) for own in Path(recipe.output).glob("*-encoder-*"))
        head.config = replace(head.config, encoders=tuned.save(Path(recipe.output) / recipe.name))
        pool.forget(head.config.encoders)
        dev = data.encoded([source.document for source in dev], head.config, pool)
    head.config = replace(head.config, points=operating_points(head, dev))
    return head, score


def _attention(source: Encoded) -> Tensor:
    pairs = scored_pairs(len(source.document.mentions))
    return attended(source.attention, torch.from_numpy(pairs))


def train_subevents(recipe: RelationRecipe) -> float:
    """Train and save a relation head, and return its average precision on dev."""
    teacher = recipe.teacher and RelationHead.load(models.head_file(recipe.teacher, "relations"))
    gold = {"train": documents(recipe.train), "dev": documents(recipe.dev)}
    for name, found in gold.items():
        if not any(r.label in SUBEVENT_LABELS for d in found for r in d.relations):
            raise InputError(f"{name}: has no subevent links. Name files with gold relations.")
    parsed = [recipe.with_trees(found) for found in gold.values()]
    recipe = recipe.reading(parsed[0])
    train, dev = (data.encoded(found, recipe.model, recipe.pool()) for found in parsed)
    if teacher:
        train = teaching.taught(train, teacher, weight=recipe.teacher_weight, pool=recipe.pool())
    head, score = fit_head(recipe, train, dev)
    head.save(Path(recipe.output) / f"{recipe.name}.safetensors")
    return score
