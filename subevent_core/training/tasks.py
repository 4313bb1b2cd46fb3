"""Run a recipe. Its `task` says which settings it has and which function trains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec.structs import replace

from subevent_core import paths
from subevent_core.errors import InputError
from subevent_core.training import fingerprint, output
from subevent_core.training import recipe as recipes
from subevent_core.training.checkpoints import Run

#: For each task: its module in this package, its recipe class, its function and its dev measure.
TASKS = {
    "parser": ("sentences.train", "SentenceRecipe", "train_parser", "UAS"),
    "triggers": ("sentences.train", "TriggerRecipe", "train_triggers", "F1"),
    "shortlist": ("relations.shortlist", "ShortlistRecipe", "train_shortlist", "average precision"),
    "subevents": ("relations.train", "RelationRecipe", "train_subevents", "average precision"),
    "folds": ("relations.folds", "FoldsRecipe", "cross_validate", "average precision"),
    "experiment": (
        "experiments.relations",
        "ExperimentRecipe",
        "run_experiment",
        "average precision",
    ),
    "coreference": ("coreference.train", "CoreferenceRecipe", "train_coreference", "macro F1"),
}


@dataclass(frozen=True)
class Trained:
    """Where a run wrote its result, and its score on dev."""

    output: Path
    measure: str
    score: float


def checked(name: str, overrides: Sequence[str] = ()) -> Any:
    """The recipe `name` with its `key=value` overrides, as the class that its task asks for."""
    settings = recipes.read(name, overrides)
    if not isinstance(task := settings.get("task"), str) or task not in TASKS:
        raise InputError(f'{name}: task "{task}" is unknown. Use {", ".join(TASKS)}.')
    module, kind, _, _ = TASKS[task]
    return recipes.check(settings, resolve_name(f"{__package__}.{module}:{kind}"))


def train(name: str, overrides: Sequence[str] = (), *, overwrite: bool = False) -> Trained:
    """Check a recipe, then train and save its model.

    Args:
        overwrite: Replace the head that `output` has already.
    """
    recipe = checked(name, overrides)
    module, _, function, measure = TASKS[recipe.task]
    run = Run(fingerprint.of_settings(recipe), saves_model=bool(output.head_of(recipe)))
    with output.claimed(recipe, Path(name).stem, run, overwrite=overwrite) as folder:
        run.contents.note(recipe)
        work = resolve_name(f"{__package__}.{module}:{function}")
        try:
            with run.under_way(folder):
                score = work(replace(recipe, output=str(folder)))
        except Exception as error:
            system = paths.system_error(error)
            cause = paths.failure(folder, system) if system and paths.is_full(system) else error
            if not isinstance(cause, paths.WriteError):
                raise
            then = " Then run this again, and it resumes." if run.files(folder) else ""
            raise paths.WriteError(f"{cause}{then}") from error
    return Trained(folder, measure, score)
