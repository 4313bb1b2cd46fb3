"""Training of the relation head."""

from collections.abc import Sequence
from dataclasses import replace as changed
from pathlib import Path

import torch
from msgspec.structs import replace
from torch import Tensor

from subevent_core.encoder.attention import attended
from subevent_core.nn import models
from subevent_core.scoring.protocols import origin
from subevent_core.subevents.decoding import OperatingPoint
from subevent_core.subevents.model import RelationHead
from subevent_core.training.relations import examples as data
from subevent_core.training.relations import relevance, support, teaching, unrelated
from subevent_core.training.relations.adapting import adapt
from subevent_core.training.relations.calibration import choose_point
from subevent_core.training.relations.corpora import read_corpora
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.recipe import RelationRecipe
from subevent_core.training.relations.task import RelationTask
from subevent_core.training.relations.tuning import Tuned, TunedTask

#: A head's learning rate would wipe out what a pretrained encoder knows.
_FULL_RATE = 5e-5


def operating_points(head: RelationHead, dev: Sequence[Encoded]) -> dict[str, OperatingPoint]:
    """Each protocol's point, from its corpus's dev documents. Without any, it is the default."""
    dev = [source for source in dev if not source.contrast] or dev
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
    [compared] = recipe.encoded([train[0].document], lowest)
    head = RelationHead(
        replace(
            recipe.model,
            width=width,
            support=any(source.trials for source in train),
            attention_width=_attention(train[0]).size(1),
            cost_width=compared.vectors.size(1),
            languages=tuple(sorted({source.document.language or "" for source in train})),
            outputs=tuple(sorted({origin(source.document).classifier for source in train})),
        )
    )
    head.standardise.fit(source.vectors for source in train)
    if head.config.attention:
        head.standardise_attention.fit(map(_attention, train))
    relevance.teach(head.to(pool.device), train, dev, recipe.seed)
    support.teach(head, train, recipe.seed)
    task = RelationTask(recipe, head, train, dev)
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
        again = recipe.encoded([source.document for source in dev], head.config)
        dev = [
            changed(a, corpus=b.corpus, contrast=b.contrast)
            for a, b in zip(again, dev, strict=True)
        ]
    head.config = replace(head.config, points=operating_points(head, dev))
    return head, score


def _attention(source: Encoded) -> Tensor:
    return attended(source.attention, torch.from_numpy(source.pairs))


def train_subevents(recipe: RelationRecipe) -> float:
    """Train and save a relation head, and return its average precision on dev."""
    if recipe.start:
        return adapt(recipe)
    teacher = recipe.teacher and RelationHead.load(models.head_file(recipe.teacher, "relations"))
    recipe, train, dev = read_corpora(recipe)
    if teacher:
        train = teaching.taught(train, teacher, recipe)
    pruning = recipe.model.pruning
    if recipe.hidden_words and (pruning.keep, pruning.equations) == ("transport", "learned"):
        train = teaching.tried(train, recipe)
    head, score = fit_head(recipe, train + unrelated.examples(train, recipe), dev)
    head.save(Path(recipe.output) / f"{recipe.name}.safetensors")
    return score
