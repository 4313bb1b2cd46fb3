"""Experiments: train variants of a relation recipe with several seeds, and score them on test."""

import dataclasses
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, field
from msgspec.structs import replace

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.encoder import hub
from subevent_core.nn.heads import Config
from subevent_core.subevents.decoding import SAME
from subevent_core.subevents.model import RelationConfig, RelationHead
from subevent_core.training import checkpoints, fingerprint
from subevent_core.training import recipe as recipes
from subevent_core.training.experiments import results
from subevent_core.training.experiments.report import publish
from subevent_core.training.recipe import Sources
from subevent_core.training.relations import examples as data
from subevent_core.training.relations.calibration import score_at
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.recipe import RelationRecipe
from subevent_core.training.relations.train import fit_head

#: For each metric, one value for each seed.
Values = dict[str, list[float]]
_DEV = "dev"


class Variant(Config, frozen=True, kw_only=True):
    """A row of the table: its `key=value` settings, and the paper's figure for each metric.

    Attributes:
        shifts: Also measure how far the kept words move predictions, against random words.
    """

    name: str
    settings: tuple[str, ...] = ()
    shifts: bool = False
    paper: dict[str, float] = field(default_factory=dict)


class Split(Config, frozen=True, kw_only=True):
    """The data that every row is trained on, and its test sets by the name of their column."""

    train: Sources
    dev: Sources
    tests: dict[str, str]


class ExperimentRecipe(Config, frozen=True, kw_only=True):
    """A table of results.

    Attributes:
        recipe: The recipe that every row starts from.
        settings: Changes to it for every row.
        output: Keeps the scores of finished rows, so that a killed experiment goes on.
        results: The folder for the result file. By default that of the user's results.
    """

    task: str
    id: str
    title: str
    method: str
    recipe: str
    settings: tuple[str, ...] = ()
    seeds: Annotated[tuple[int, ...], Meta(min_length=1)] = (1, 2, 3)
    splits: Annotated[tuple[Split, ...], Meta(min_length=1)]
    rows: Annotated[tuple[Variant, ...], Meta(min_length=1)]
    output: str
    results: str = ""


def run_experiment(experiment: ExperimentRecipe) -> float:
    """Run every row, write the result file and print its table. Returns the best dev score."""
    plan = [
        [(_recipe(experiment, row, split), split) for split in experiment.splits]
        for row in experiment.rows
    ]
    checkpoints.current().contents.note(plan)
    runner = _Runner(experiment.seeds)
    rows, best = [], 0.0
    for row, runs in zip(experiment.rows, plan, strict=True):
        print(f"Row: {row.name}", file=sys.stderr)
        found = [runner.remembered(recipe, split, row.shifts) for recipe, split in runs]
        best = max(best, fmean(score for values in found for score in values.pop(_DEV)))
        merged = {metric: tuple(scores) for values in found for metric, scores in values.items()}
        rows.append(results.Row(name=row.name, values=merged, paper=row.paper))
    id, device = experiment.id, plan[0][0][0].pool().device
    about = {"title": experiment.title, "method": experiment.method, "folder": experiment.results}
    publish(rows, id=id, recipe=id, device=device, **about)
    return best


def _recipe(experiment: ExperimentRecipe, row: Variant, split: Split) -> RelationRecipe:
    settings = recipes.read(experiment.recipe, [*experiment.settings, *row.settings])
    settings |= {"train": split.train, "dev": split.dev, "output": experiment.output}
    return recipes.check(settings, RelationRecipe)


def _shifts(head: RelationHead, test: Sequence[Encoded]) -> dict[str, float]:
    """How far the probabilities of gold links move when the words off the path are removed.

    Those words are the kept ones, or as many random ones. The shift is the mean total variation
    distance, in points.
    """
    trained, point = head.config, head.config.points["all-pairs"]
    found = {}
    for keep in ("path", "transport", "random"):
        head.config = replace(trained, pruning=replace(trained.pruning, keep=keep))
        fresh = [dataclasses.replace(source, graphs={}) for source in test]
        examples = data.examples(head, fresh, listed_only=True)
        scores = [
            s.scores[e.labels < SAME]
            for e, s in zip(examples, data.scored(head, examples), strict=True)
        ]
        found[keep] = point.probabilities(np.concatenate(scores))
    head.config = trained
    return {
        name: 50 * float(np.abs(found[keep] - found["path"]).sum(1).mean())
        for name, keep in (("kept", "transport"), ("random", "random"))
    }


class _Runner:
    """Trains and scores, and parses each corpus once."""

    def __init__(self, seeds: Sequence[int]) -> None:
        self._seeds = seeds
        self._parsed: dict[object, list[Document]] = {}

    def remembered(self, recipe: RelationRecipe, split: Split, shifts: bool) -> Values:
        """The scores of these settings, from an earlier run if it read the very same things."""
        for encoder in recipe.model.encoders:
            hub.fetch(encoder)
        contents = checkpoints.current().contents.key(recipe, split)
        key = fingerprint.of_settings(recipe, split, shifts, self._seeds, contents)
        path = Path(recipe.output) / f"scores-{key}.json"
        if path.exists():
            print("Kept from an earlier run with this data, models and code.", file=sys.stderr)
        else:
            content = msgspec.json.encode(self._run(recipe, split, shifts))
            with paths.replacing(path) as temporary:
                temporary.write_bytes(content)
        return msgspec.json.decode(path.read_bytes(), type=Values)

    def _run(self, recipe: RelationRecipe, split: Split, shifts: bool) -> Values:
        recipe = recipe.reading(self._documents(recipe, split.train))
        train, dev = (self._corpus(recipe, s, recipe.model) for s in (split.train, split.dev))
        tests: dict[str, list[Encoded]] = {}
        values: Values = defaultdict(list)
        for seed in self._seeds:
            head, score = fit_head(replace(recipe, seed=seed), train, dev)
            values[_DEV].append(score)
            for column, source in split.tests.items():
                if column not in tests or recipe.tuning != "frozen":
                    tests[column] = self._corpus(recipe, source, head.config)
                scored = data.scored(head, data.examples(head, tests[column], listed_only=False))
                published = tests[column][0].document.protocol or "hieve"
                for name, protocol in (("published", published), ("all pairs", "all-pairs")):
                    f1 = score_at(scored, head.config.points[protocol], protocol).f1
                    values[f"{column}, {name}"].append(round(float(f1), 2))
                for name, shift in (_shifts(head, tests[column]) if shifts else {}).items():
                    values[f"{column}, shift by {name} words"].append(round(shift, 2))
        return values

    def _corpus(
        self, recipe: RelationRecipe, sources: Sources, model: RelationConfig
    ) -> list[Encoded]:
        return recipe.encoded(self._documents(recipe, sources), model)

    def _documents(self, recipe: RelationRecipe, sources: Sources) -> list[Document]:
        key = sources, recipe.parser, recipe.base
        if key not in self._parsed:
            self._parsed[key] = recipe.parsed(sources)
        return self._parsed[key]
