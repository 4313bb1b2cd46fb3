"""Training of the coreference models."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from statistics import fmean
from typing import Annotated, Literal

import numpy as np
import torch
from msgspec import Meta, field
from msgspec.structs import replace
from scipy.special import logsumexp
from sklearn.metrics import f1_score
from torch import nn

from subevent_core import processes
from subevent_core.coreference import data
from subevent_core.coreference.data import Topic
from subevent_core.coreference.models import svm
from subevent_core.coreference.models.bi import BiEncoder
from subevent_core.coreference.models.model import PairModel
from subevent_core.coreference.models.outcome import (
    Outcome,
    best_bias,
    best_temperature,
    class_f1,
    decide,
    macro_f1,
)
from subevent_core.coreference.models.settings import PairConfig, Setup
from subevent_core.encoder.texts import frozen
from subevent_core.encoder.tuning import Backbone, Memory
from subevent_core.errors import InputError
from subevent_core.formats.pairs import LABELS
from subevent_core.lens import Lens
from subevent_core.nn import models
from subevent_core.training.coreference import sources
from subevent_core.training.coreference.task import DECISIONS, PairTask, Stage, settled
from subevent_core.training.loop import Amount, Count
from subevent_core.training.recipe import Recipe, Sources

STAGES: dict[Setup, list[Stage]] = {
    "type": ["type"],
    "pipeline": ["link", "type"],
    "joint": ["joint"],
}
_EXPERIMENTS = {
    "table": "experiments.coreference_table:table",
    "sweeps": "experiments.coreference_table:sweeps",
    "evaluation": "experiments.coreference_evaluation:evaluation",
    "graph": "experiments.coreference_graph:graph",
    "linking": "coreference.linking:linking",
}


class CoreferenceRecipe(Recipe, frozen=True, kw_only=True):
    """Settings for a coreference model, or for an experiment with several.

    Attributes:
        dev: Without it, `train` is split 70/15/15 by topic.
        members: The trained models of an ensemble, or the one to evaluate, by name or folder.
        batch_size: Pairs in a batch, or for a bi-encoder its mentions.
        repeat: How often an epoch goes through a source of `train`. By default once.
        widen: Sources whose triggers are widened to clauses.
        bare: The share of batches without contexts, so that a model that reads them also works
            where there are none.
        strangers: A bi-encoder's extra NONE pairs from different topics, as a share of a batch.
        sample: The most pairs to use of train, dev and test. 0 is all.
        encoders: An experiment's encoders, by the name of their row.
        seeds: How often an experiment repeats each run.
        split: What an evaluation reports on.
    """

    dev: Sources = ""
    test: Sources = ""
    model: PairConfig = PairConfig()
    members: Sources = ""
    batch_size: Count = 32
    repeat: dict[str, Amount] = field(default_factory=dict)
    widen: Sources = ""
    bare: Annotated[float, Meta(ge=0, le=1)] = 0.0
    strangers: Amount = 0.0
    sample: tuple[int, int, int] = (0, 0, 0)
    experiment: Literal["", "table", "sweeps", "evaluation", "graph", "linking"] = ""
    encoders: dict[str, str] = field(default_factory=dict)
    seeds: Count = 1
    split: Literal["dev", "test"] = "test"


@dataclass(frozen=True)
class Splits:
    """`train` holds each source's topics, and how often an epoch goes through them."""

    train: list[tuple[list[Topic], float]]
    dev: Topic
    test: Topic | None


def read_splits(recipe: CoreferenceRecipe) -> Splits:
    """The recipe's data, checked."""
    widen = sources.names(recipe.widen)
    lens = Lens(device=recipe.device) if set(widen) & set(sources.names(recipe.train)) else None
    train = {n: sources.load(n, lens if n in widen else None) for n in sources.names(recipe.train)}
    dev, test = (
        [topic for name in sources.names(given) for topic in sources.load(name)]
        for given in (recipe.dev, recipe.test)
    )
    if not train:
        raise InputError("train: names no data. Add train=FILE.")
    if not dev:
        kept, dev, held = sources.split([topic for own in train.values() for topic in own])
        train = {name: [t for t in own if t in kept] for name, own in train.items()}
        test = test or held
    sources.check_apart(train=[t for own in train.values() for t in own], dev=dev, test=test)
    sizes = recipe.sample
    return Splits(
        [
            (sources.sample(own, sizes[0]), recipe.repeat.get(n, 1))
            for n, own in train.items()
            if own
        ],
        data.joined(sources.sample(dev, sizes[1])),
        data.joined(sources.sample(test, sizes[2])) if test else None,
    )


def train_coreference(recipe: CoreferenceRecipe) -> float:
    """Train and save a model, or run an experiment, and return the macro F1 on dev."""
    if recipe.experiment:
        return float(
            resolve_name(f"subevent_core.training.{_EXPERIMENTS[recipe.experiment]}")(recipe)
        )
    splits = read_splits(recipe)
    ensemble = recipe.model.kind in ("vote", "weighted")
    model = _ensemble(recipe, splits.dev) if ensemble else fit_model(recipe, splits)
    if not processes.rank():
        model.save(Path(recipe.output) / "coreference.safetensors")
    scores = {}
    for name, topic in (("dev", splits.dev), ("test", splits.test)):
        if topic and len((topic := scorable(topic, model.config.setup)).pairs):
            scores[name] = figures(topic.gold, model.predict(topic.spans, topic.pairs))
            line = ", ".join(f"{label} {value:.1f}" for label, value in scores[name].items())
            if not processes.rank():
                print(f"{name}, {len(topic.pairs):,} pairs: {line}", file=sys.stderr)
    return scores["dev"]["macro F1"]


def figures(gold: np.ndarray, outcome: Outcome) -> dict[str, float]:
    """Macro F1, and the F1 of each label that occurs."""
    each = zip(LABELS, class_f1(gold, outcome.labels).tolist(), strict=True)
    found = {label: value for label, value in each if not np.isnan(value)}
    return {"macro F1": macro_f1(gold, outcome.labels)} | found


def scorable(topic: Topic, setup: Setup) -> Topic:
    """The pairs that a set-up is scored on: for `type`, those that corefer."""
    return topic.take(np.flatnonzero(data.THREE_WAY[topic.gold] < 2)) if setup == "type" else topic


def fit_model(recipe: CoreferenceRecipe, splits: Splits) -> PairModel:
    """A trained model with its biases and temperatures."""
    stages = STAGES[recipe.model.setup]
    for stage in stages:
        _check_labels(splits, stage)
    model = build(recipe)
    for module, stage in zip(model.stages, stages, strict=True):
        fit_stage(recipe, model, module, stage, splits)
    dev = scorable(splits.dev, recipe.model.setup)
    temperatures = []
    for row, topic in enumerate((dev.bare(), dev)):
        scores = np.stack([model.score(stage, topic.spans, topic.pairs) for stage in model.stages])
        bias = best_bias(scores, topic.gold, recipe.model.setup)
        model.bias[row] = torch.from_numpy(bias)
        temperatures.append(best_temperature(decide(scores, recipe.model.setup, bias), topic.gold))
    model.config = replace(model.config, temperatures=tuple(temperatures))
    return model.eval()


def build(recipe: CoreferenceRecipe) -> PairModel:
    """An untrained model that remembers the output of its frozen layers."""
    torch.manual_seed(recipe.seed)
    pool = recipe.pool()
    widths: list[int] = []
    for name, layers in recipe.model.encoders.items() if recipe.model.kind == "bi" else ():
        vectors = frozen(name, layers, pool)([("", "", "")])
        widths += [vectors.size(-1)] * len(layers)
    config = replace(recipe.model, widths=tuple(widths), members=(), temperatures=(1.0, 1.0))
    model, memory = PairModel(config).place(pool.device, pool.dtype), Memory()
    for module in model.modules():
        if isinstance(module, Backbone):
            module.memory = memory
    return model


def fit_stage(
    recipe: CoreferenceRecipe, model: PairModel, module: nn.Module, stage: Stage, splits: Splits
) -> float:
    """Train one stage of `model`, and return its macro F1 on dev."""
    decision = DECISIONS[stage]
    rows, groups = settled(splits.dev.gold, decision)
    dev = splits.dev.take(rows)

    def measure() -> float:
        found = []
        for topic in (dev, dev.bare()) if recipe.bare else (dev,):
            scores = model.score(module, topic.spans, topic.pairs)
            chosen = np.argmax([logsumexp(scores[:, list(g)], axis=1) for g in decision[0]], axis=0)
            found.append(100 * f1_score(groups, chosen, average="macro"))
        return fmean(found)

    partial = stage == "joint" and not isinstance(module, svm.Svm)
    corpora = []
    for topics, times in splits.train:
        if not partial:
            topics = [topic.take(settled(topic.gold, decision)[0]) for topic in topics]
        if topics := [t if recipe.model.context else t.bare() for t in topics if len(t.pairs)]:
            corpora.append((topics, times))
    if isinstance(module, svm.Svm):
        train = data.joined([topic for topics, _ in corpora for topic in topics])
        inputs = svm.features(train.spans, train.pairs)
        module.fit(inputs, settled(train.gold, decision)[1], decision[0])
        return measure()
    task = PairTask(
        corpora,
        stage,
        size=recipe.batch_size,
        by_mention=recipe.model.kind == "bi",
        bare=recipe.bare,
        strangers=recipe.strangers,
        measure=measure,
    )
    if isinstance(module, BiEncoder):
        module.fit(task.batches(Random(0))[:400])
    # A checkpoint is named after its recipe, and each stage needs its own.
    return replace(recipe, task=f"{recipe.task} {stage}").fit(module, task)


def _check_labels(splits: Splits, stage: Stage) -> None:
    decision = DECISIONS[stage]
    gold = np.concatenate([topic.gold for topics, _ in splits.train for topic in topics])
    present = set(settled(gold, decision)[1].tolist())
    for number, group in enumerate(decision[0]):
        if number not in present:
            label = LABELS[data.THREE_WAY[group[0]]]
            other = ", or set model.setup=type" if label == LABELS[-1] else ""
            raise InputError(f"train: has no {label} pairs. Add some{other}.")
    if not len(settled(splits.dev.gold, decision)[0]):
        raise InputError("dev: has no IDENTITY or PART-WHOLE pairs. Add some, or more topics.")


def _ensemble(recipe: CoreferenceRecipe, dev: Topic) -> PairModel:
    members: Sequence[PairModel] = [
        PairModel.load(models.head_file(name, "coreference"))
        for name in sources.names(recipe.members)
    ]
    if len(members) < 2 or len({member.config.setup == "type" for member in members}) > 1:
        raise InputError(
            "members: name two or more trained models, as in members=a,b,c. "
            "Either all or none of them must have the set-up type."
        )
    if any(member.members for member in members):
        raise InputError("members: an ensemble cannot be a member. Name its models.")
    configs = tuple(member.config for member in members)
    context = any(config.context for config in configs)
    config = replace(recipe.model, setup=configs[0].setup, context=context, members=configs)
    model = PairModel(config, members).place(recipe.pool().device, recipe.pool().dtype)
    if config.kind == "weighted":
        dev = scorable(dev, config.setup)
        if len(set(labels := data.THREE_WAY[dev.gold])) < 2:
            raise InputError("dev: has one label only. Add pairs with another.")
        model.weights.fit([member.predict(dev.spans, dev.pairs) for member in members], labels)
    return model
