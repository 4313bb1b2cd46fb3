"""Cross-validation of a relation recipe, for corpora whose dev set is too small to choose on."""

from random import Random
from statistics import fmean
from typing import Annotated

from msgspec import Meta

from subevent_core import processes
from subevent_core.training.relations import examples as data
from subevent_core.training.relations.calibration import score_at
from subevent_core.training.relations.corpora import read_corpora, split
from subevent_core.training.relations.recipe import RelationRecipe
from subevent_core.training.relations.task import RelationTask
from subevent_core.training.relations.train import fit_head


class FoldsRecipe(RelationRecipe, frozen=True, kw_only=True):
    """The documents of `train` and `dev` together are dealt into `folds`. No head is saved."""

    folds: Annotated[int, Meta(ge=2)] = 3


def cross_validate(recipe: FoldsRecipe) -> float:
    """Print each fold's scores, and return the mean average precision.

    A fold's epoch and thresholds are chosen on a part of the other folds, never on itself.
    """
    named, train, dev = read_corpora(recipe)
    corpus = Random(recipe.seed).sample(train + dev, len(train + dev))
    precisions = []
    for fold in range(recipe.folds):
        held = corpus[fold :: recipe.folds]
        rest = [source for n, source in enumerate(corpus) if n % recipe.folds != fold]
        for source in corpus:
            source.graphs.clear()
        head, _ = fit_head(named, *split(rest, recipe.seed))
        precisions.append(RelationTask(named, head, [], held).score(head))
        scored = data.scored(head, data.examples(head, held, listed_only=False))
        f1 = score_at(scored, head.config.points["all-pairs"], "all-pairs").f1
        if not processes.rank():
            print(f"Fold {fold + 1}: average precision {precisions[-1]:.1f}, all-pairs F1 {f1:.1f}")
    return fmean(precisions)
