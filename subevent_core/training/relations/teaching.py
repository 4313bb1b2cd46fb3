"""Distillation: a larger model's probabilities as targets, beside the gold labels."""

from collections.abc import Sequence
from dataclasses import replace

from subevent_core.scoring.protocols import origin
from subevent_core.subevents.model import MAIN, RelationHead
from subevent_core.training.relations import examples as data
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.recipe import RelationRecipe


def taught(
    corpus: Sequence[Encoded], teacher: RelationHead, recipe: RelationRecipe
) -> list[Encoded]:
    """The corpus, with the teacher's probabilities for the documents that it can judge.

    Minimal pairs keep their own labels, since a teacher may not read their cues.
    """
    teacher.to(recipe.pool().device)
    known = [
        source.document
        for source in corpus
        if not source.contrast
        and source.document.language in teacher.config.languages
        and origin(source.document).classifier == MAIN
    ]
    found = data.examples(teacher, recipe.encoded(known, teacher.config), listed_only=False)
    point = teacher.config.points["all-pairs"]
    lessons = {s.document: point.probabilities(s.scores) for s in data.scored(teacher, found)}
    return [
        replace(source, taught=lessons.get(source.document), teacher_weight=recipe.teacher_weight)
        for source in corpus
    ]
