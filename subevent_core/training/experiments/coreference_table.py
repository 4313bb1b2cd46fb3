"""The second paper's tables and sweeps, on the data and encoders that a recipe names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
import torch
from msgspec.structs import replace
from torch import nn

from subevent_core.coreference.data import THREE_WAY
from subevent_core.coreference.models import ensemble
from subevent_core.coreference.models.cross import CrossEncoder
from subevent_core.coreference.models.outcome import NONE, Outcome, best_bias, decide, macro_f1
from subevent_core.coreference.models.settings import Setup
from subevent_core.errors import InputError
from subevent_core.training.coreference import sources
from subevent_core.training.coreference.task import Stage
from subevent_core.training.coreference.train import (
    STAGES,
    CoreferenceRecipe,
    Splits,
    build,
    figures,
    fit_stage,
    read_splits,
)
from subevent_core.training.experiments.report import publish
from subevent_core.training.experiments.results import Row

#: Macro F1 on ENCORE for type, pipeline and joint: De Langhe, De Clercq and Hoste, tables 1 to 5.
PAPER = {
    "SVM": (55, 47, 34),
    "BERTje": (60, 56, 47),
    "RobBERT": (58, 54, 44),
    "RobBERTje": (61, 54, 48),
    "XLM-R": (52, 45, 29),
    "Vote of 3": (61, 51, 51),
    "Weighted 3": (63, 56, 53),
    "BERTje, self-ensembled": (66, 57, 52),
    "BERTje, self-distilled": (63, 52, 51),
}
_WARMUP, _TEACHER_STEPS, _TEMPERATURE = 3, 4, 3
#: For each set-up, a system's outcome on dev and on test.
Outcomes = dict[Setup, list[Outcome]]


@dataclass(frozen=True)
class Bench:
    """The data that every run of an experiment shares."""

    splits: Splits

    def gold(self, setup: Setup) -> list[tuple[np.ndarray, np.ndarray]]:
        """For dev and test: the rows that a set-up is scored on, and their gold labels."""
        if self.splits.test is None:
            raise InputError("test: an experiment needs it. Add test=FILE, or leave out dev.")
        golds = (self.splits.dev.gold, self.splits.test.gold)
        rows = [np.flatnonzero((THREE_WAY[g] != NONE) | (setup != "type")) for g in golds]
        return [(own, gold[own]) for own, gold in zip(rows, golds, strict=True)]

    def dev_f1(self, setup: Setup, outcomes: list[Outcome]) -> float:
        return macro_f1(self.gold(setup)[0][1], outcomes[0].labels)

    def test_figures(self, setup: Setup, outcomes: list[Outcome]) -> dict[str, float]:
        return figures(self.gold(setup)[1][1], outcomes[1])


class Trainer:
    """One model, loaded once and trained again from its start for each run."""

    def __init__(self, recipe: CoreferenceRecipe, bench: Bench, **model: object) -> None:
        self.recipe = replace(recipe, model=replace(recipe.model, setup="joint", **model))
        self.bench, self.model = bench, build(self.recipe)
        self._start = {name: value.clone() for name, value in self.model.state_dict().items()}

    def run(self, setups: list[Setup], seed: int, **schedule: object) -> Outcomes:
        """Train what the set-ups need. A pipeline's second stage is the type model."""
        recipe = replace(self.recipe, seed=seed, schedule=replace(self.recipe.schedule, **schedule))
        stages = dict.fromkeys(stage for setup in setups for stage in STAGES[setup])
        scores = {stage: self._scores(recipe, stage) for stage in stages}
        found = {}
        for setup in setups:
            gold = self.bench.gold(setup)
            dev, test = (
                np.stack([scores[stage][side][rows] for stage in STAGES[setup]])
                for side, (rows, _) in enumerate(gold)
            )
            bias = best_bias(dev, gold[0][1], setup)
            found[setup] = [decide(own, setup, bias) for own in (dev, test)]
        return found

    def _scores(self, recipe: CoreferenceRecipe, stage: Stage) -> list[np.ndarray]:
        module, splits = self.model.stages[0], self.bench.splits
        self.model.load_state_dict(self._start)
        torch.manual_seed(recipe.seed)
        for layer in (module.classify if isinstance(module, CrossEncoder) else module).modules():
            if isinstance(layer, nn.Linear):
                layer.reset_parameters()
        fit_stage(recipe, self.model, module, stage, splits)
        topics = (topic for topic in (splits.dev, splits.test) if topic)
        return [self.model.score(module, topic.spans, topic.pairs) for topic in topics]


def table(recipe: CoreferenceRecipe) -> float:
    """Every model in the three set-ups. Saves the results, and returns the best joint dev F1."""
    bench, setups, seeds = _bench(recipe), list(STAGES), _seeds(recipe)
    runs: dict[str, list[Outcomes]] = {}
    small = replace(recipe, schedule=replace(recipe.schedule, learning_rate=8e-3, epochs=8))
    for name, kind in (("SVM", "svm"), ("Bi-encoder", "bi")):
        trainer = Trainer(small, bench, kind=kind)
        runs[name] = [trainer.run(setups, seed) for seed in seeds]
    variants: dict[str, list[Outcomes]] = {}
    for name, encoder in recipe.encoders.items():
        trainer = Trainer(recipe, bench, kind="cross", encoder=encoder)
        runs[name] = [trainer.run(setups, seed) for seed in seeds]
        for variant, schedule in _variants() if not variants else ():
            variants[f"{name}, {variant}"] = [trainer.run(setups, s, **schedule) for s in seeds]
    runs |= _ensembles(runs, bench) | variants
    macro, each = [], []
    for name in dict.fromkeys([*runs, *PAPER]):
        found = {s: [bench.test_figures(s, run[s]) for run in runs.get(name, ())] for s in setups}
        values = {s.title(): tuple(f["macro F1"] for f in own) for s, own in found.items() if own}
        paper = {s.title(): float(v) for s, v in zip(setups, PAPER.get(name, ()), strict=False)}
        macro.append(Row(name=name, values=values, paper=paper))
        if name in runs:
            labels = {
                f"{s.title()} {label.lower()}": tuple(f.get(label, 0.0) for f in own)
                for s, own in found.items()
                for label in list(own[0])[1:]
            }
            each.append(Row(name=name, values=labels))
    method = (
        f"Self-ensembling has R = {_WARMUP}, and self-distillation K = {_TEACHER_STEPS} and a "
        f"temperature of {_TEMPERATURE}. Each ensemble is the best combination on dev. The "
        "paper's figures are on ENCORE with fully fine-tuned encoders, and are not comparable."
    )
    _save(recipe, bench, "models", "every model in three set-ups, macro F1", method, macro)
    _save(recipe, bench, "classes", "every model's F1 for each class", method, each)
    return max(fmean(bench.dev_f1("joint", run["joint"]) for run in own) for own in runs.values())


def sweeps(recipe: CoreferenceRecipe) -> float:
    """R from 1 to 6 and the temperature from 1 to 10. Returns the best joint dev F1."""
    bench, best = _bench(recipe), 0.0
    setups: list[Setup] = ["type", "joint"]
    points = [("warmup", r, {"ensemble_warmup": r}) for r in range(1, 7)] + [
        ("temperature", t, {"distil_steps": _TEACHER_STEPS, "distil_temperature": float(t)})
        for t in range(1, 11)
    ]
    rows = defaultdict(list)
    for name, encoder in recipe.encoders.items():
        trainer = Trainer(recipe, bench, kind="cross", encoder=encoder)
        plain = [trainer.run(setups, seed) for seed in _seeds(recipe)]
        for sweep, x, schedule in points:
            runs = [trainer.run(setups, seed, **schedule) for seed in _seeds(recipe)]
            best = max(best, fmean(bench.dev_f1("joint", run["joint"]) for run in runs))
            for label, own in ((name, runs), (f"{name}, plain training", plain)):
                values = {s.title(): tuple(bench.dev_f1(s, run[s]) for run in own) for s in setups}
                rows[sweep].append(Row(name=label, x=x, values=values))
    teacher = (
        f"K = {_TEACHER_STEPS}, and the loss has the weight {recipe.schedule.distil_weight:g}."
    )
    for sweep, title, label, method in (
        ("warmup", "self-ensembling", "R", "R = 1 is read as the mean over all steps."),
        ("temperature", "self-distillation", "Temperature", teacher),
    ):
        ordered = sorted(rows[sweep], key=lambda row: row.name)
        _save(recipe, bench, sweep, f"{title}, macro F1 on dev", method, ordered, label)
    return best


def _variants() -> Iterator[tuple[str, dict[str, object]]]:
    yield "self-ensembled", {"ensemble_warmup": _WARMUP}
    yield "self-distilled", {"distil_steps": _TEACHER_STEPS, "distil_temperature": _TEMPERATURE}


def _ensembles(runs: dict[str, list[Outcomes]], bench: Bench) -> dict[str, list[Outcomes]]:
    def combined(members: tuple[Outcomes, ...], setup: Setup, weighted: bool) -> list[Outcome]:
        dev, test = ([member[setup][side] for member in members] for side in (0, 1))
        if not weighted:
            return [ensemble.vote(dev), ensemble.vote(test)]
        weights = ensemble.Weights(len(members)).fit(dev, THREE_WAY[bench.gold(setup)[0][1]])
        return [weights(dev), weights(test)]

    def best(models: tuple[Outcomes, ...], size: int, setup: Setup, weigh: bool) -> list[Outcome]:
        options = (combined(members, setup, weigh) for members in combinations(models, size))
        return max(options, key=lambda outcomes: bench.dev_f1(setup, outcomes))

    return {
        f"{name} {size}": [
            {setup: best(models, size, setup, name == "Weighted") for setup in STAGES}
            for models in zip(*runs.values(), strict=True)
        ]
        for name in ("Vote of", "Weighted")
        for size in (3, 5)
        if size <= len(runs)
    }


def _bench(recipe: CoreferenceRecipe) -> Bench:
    if not recipe.encoders:
        raise InputError("encoders: names none. Add encoders.NAME=MODEL.")
    bench = Bench(read_splits(recipe))
    bench.gold("joint")  # Refuses a missing test split before the training.
    return bench


def _seeds(recipe: CoreferenceRecipe) -> range:
    return range(recipe.seed, recipe.seed + recipe.seeds)


def _save(
    recipe: CoreferenceRecipe,
    bench: Bench,
    id: str,
    title: str,
    method: str,
    rows: list[Row],
    x_label: str = "",
) -> None:
    publish(
        rows,
        id=f"coreference-{id}",
        title=f"Dutch coreference: {title}",
        method=f"{_setting(recipe, bench)} {method}",
        recipe=f"coreference-{recipe.experiment}",
        device=recipe.pool().device,
        x_label=x_label,
    )


def _setting(recipe: CoreferenceRecipe, bench: Bench) -> str:
    """The data and the training, in words."""
    data = ", ".join(sources.names(recipe.train))
    if data == "dutch":
        data += " (model-labelled)"
    train = sum(len(topic.pairs) for topics, _ in bench.splits.train for topic in topics)
    dev, test = (len(gold) for _, gold in bench.gold("joint"))
    pairs = f"{train:,} training, {dev:,} dev and {test:,} test pairs"
    if any(recipe.sample):
        pairs = f"a subsample of {pairs}"
    model = recipe.model
    context = "with context" if model.context else "without context"
    trained = f"the top {model.top_layers} of their layers" if model.top_layers else "all layers"
    if model.rank:
        trained = f"adapters in {trained}"
    return (
        f"Data: {data}, {pairs} that share no topic, {context}. Cross-encoders train {trained} "
        f"for {recipe.schedule.epochs} epochs. Class biases are chosen on dev."
    )
