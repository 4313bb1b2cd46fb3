"""Adapt a trained model to a few documents: its relation head and its trigger detector."""

import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from msgspec.structs import replace

from subevent_core import processes
from subevent_core.errors import InputError
from subevent_core.mentions.detector import TriggerDetector
from subevent_core.nn import models
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.shortlist import Shortlist
from subevent_core.syntax.parser import Parser
from subevent_core.training.relations import examples as data
from subevent_core.training.relations.calibration import score_at
from subevent_core.training.relations.corpora import read_corpora
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.recipe import RelationRecipe
from subevent_core.training.relations.task import RelationTask
from subevent_core.training.sentences.train import TriggerRecipe, TriggerTask

#: A head that has learned already takes this share of the recipe's learning rate.
_GENTLE = 0.2
_BATCH_WORDS = 200


def adapt(recipe: RelationRecipe) -> float:
    """Go on training the model `start`, save it, and return its average precision on dev.

    Its calibration and thresholds stay, since a few dev documents cannot choose better ones.
    """
    if recipe.tuning != "frozen" or recipe.teacher:
        raise InputError("start trains the heads alone. Leave out tuning and teacher.")
    device, output = recipe.pool().device, Path(recipe.output)
    head = RelationHead.load(models.head_file(recipe.start, "relations")).to(device)
    rate = _GENTLE * recipe.schedule.learning_rate
    recipe = replace(
        recipe,
        model=head.config,
        base=recipe.start,
        batch_words=min(recipe.batch_words, _BATCH_WORDS),
        norel_share=1,
        schedule=replace(recipe.schedule, learning_rate=rate),
    )
    recipe, train, dev = read_corpora(recipe)
    before = _f1(head, dev)
    for name, weight in head.named_parameters():
        weight.requires_grad_(not name.startswith(("relevance.", "support.")))
    score = recipe.fit(head, RelationTask(recipe, head, train, dev))
    languages = {*head.config.languages, *(source.document.language or "" for source in train)}
    head.config = replace(head.config, languages=tuple(sorted(languages)))
    triggers = _adapt_detector(recipe, train, dev)
    for kind, name in ((Parser, "parser"), (Shortlist, "shortlist")):
        if (own := models.head_file(recipe.start, name)) != models.head_file(models.DEFAULT, name):
            kind.load(own).save(output / own.name)
    head.save(output / f"{recipe.name}.safetensors")
    if not processes.rank():
        print(f"F1 on {len(dev)} dev document{'s' * (len(dev) > 1)}, before and after:")
        for name, (old, new) in (("links", (before, _f1(head, dev))), ("mentions", triggers)):
            print(f"  {name:<9}{old:6.1f}{new:6.1f}")
        sys.stdout.flush()
    return score


def _f1(head: RelationHead, dev: Sequence[Encoded]) -> float:
    scored = data.scored(head, data.examples(head, dev, listed_only=False))
    return score_at(scored, head.config.points["all-pairs"], "all-pairs").f1


def _adapt_detector(
    recipe: RelationRecipe, train: Sequence[Encoded], dev: Sequence[Encoded]
) -> tuple[float, float]:
    """Train and save the detector, and return its F1 on dev before and after."""
    detector = TriggerDetector.load(models.head_file(recipe.start, "triggers"))
    shared = ("train", "dev", "output", "seed", "device", "precision", "schedule", "batch_words")
    settings = {name: getattr(recipe, name) for name in shared}
    own = TriggerRecipe(task="triggers", model=detector.config, **settings)
    task = TriggerTask(own, *([source.document for source in part] for part in (train, dev)))
    with torch.no_grad():
        before = task.score(detector.to(recipe.pool().device))
    after = own.fit(detector.requires_grad_(), task)
    detector.save(Path(recipe.output) / "triggers.safetensors")
    return before, after
