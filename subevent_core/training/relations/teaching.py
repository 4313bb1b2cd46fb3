"""What other models teach beside the gold labels: probabilities, and the words that matter."""

from collections.abc import Sequence
from dataclasses import replace

from subevent_core.lens import Lens
from subevent_core.scoring.protocols import origin
from subevent_core.subevents.model import MAIN, RelationHead
from subevent_core.training.relations import examples as data
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.recipe import RelationRecipe
from subevent_core.training.relations.trials import measured

#: Longer articles would spend the passes on words that lie far from most links.
_TRIED_WORDS = 400
#: What a teacher reads of all documents would take as much memory as the rest of training.
_TAUGHT_AT_ONCE = 50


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
    point, lessons = teacher.config.points["all-pairs"], {}
    for start in range(0, len(known), _TAUGHT_AT_ONCE):
        some = recipe.encoded(known[start : start + _TAUGHT_AT_ONCE], teacher.config)
        for scored in data.scored(teacher, data.examples(teacher, some, listed_only=False)):
            lessons[scored.document] = point.probabilities(scored.scores)
    return [
        replace(source, taught=lessons.get(source.document), teacher_weight=recipe.teacher_weight)
        for source in corpus
    ]


def tried(corpus: Sequence[Encoded], recipe: RelationRecipe) -> list[Encoded]:
    """The corpus, with what hiding words costs the links of `base` in some of its articles."""
    articles = [
        source.document
        for source in corpus
        if not source.contrast
        and origin(source.document).classifier == MAIN
        and len(source.document.words) <= _TRIED_WORDS
    ]
    lens = Lens(recipe.base, device=recipe.device, precision=recipe.precision)
    trials = measured(lens, articles, recipe.hidden_words)
    return [replace(source, trials=trials.get(source.document)) for source in corpus]
