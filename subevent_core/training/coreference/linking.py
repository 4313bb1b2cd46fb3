"""Fit the weights and thresholds by which articles form stories, and their events are joined."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from subevent_core import paths
from subevent_core.coreference.across import Story
from subevent_core.coreference.linking import FILE, Features, Linking, Logistic
from subevent_core.coreference.resolver import Resolver
from subevent_core.document import Document
from subevent_core.lens import Lens
from subevent_core.scoring.clusters import cluster_scores
from subevent_core.subevents.pairs import all_pairs
from subevent_core.training.coreference import collections, sources
from subevent_core.training.coreference.train import CoreferenceRecipe

_CUTS = np.linspace(0.1, 0.8, 15).round(2).tolist()
#: A wrong merge misleads more than a missed one, so a higher threshold may cost some points:
#: this many of B³ for stories, and of CoNLL F1 for events.
_STORY_SLACK, _EVENT_SLACK = 1.0, 0.5
#: In each collection, pairs from different stories weigh this much more than the others, in all.
_STRANGERS = 8
#: An article and its translation are much more alike than two articles on one story.
_TRANSLATION = 0.1
#: Some features, whether each pair is one thing, and how much each counts.
Examples = tuple[Features, np.ndarray, np.ndarray]


def linking(recipe: CoreferenceRecipe) -> float:
    """Write `linking.json`, and return the mean CoNLL F1 on dev."""
    resolver, lens = sources.resolver(recipe.members, recipe.device), Lens(device=recipe.device)
    resolver.linking = fit_stories(resolver, *map(collections.for_stories, ("train", "dev")))
    train, dev = (
        [list(lens.predict_many(own)) for own in collections.for_events(split)]
        for split in ("train", "dev")
    )
    fitted, score = fit_events(resolver, train, dev)
    with paths.replacing(file := Path(recipe.output) / FILE) as temporary:
        temporary.write_bytes(msgspec.json.format(msgspec.json.encode(fitted)) + b"\n")
    print(f"Wrote {file}", file=sys.stderr)
    return score


def fit_stories(
    resolver: Resolver, train: Sequence[Sequence[Document]], dev: Sequence[Sequence[Document]]
) -> Linking:
    """The resolver's linking with new weights for stories, and a threshold chosen by B³."""
    examples: tuple[list[Examples], list[Examples]] = [], []
    for articles in train:
        likeness, (a, b) = resolver.likeness(articles), all_pairs(len(articles)).T
        stories = collections.story_numbers(articles)
        originals = np.array([article.id.split()[0] for article in articles])
        same = stories[a] == stories[b]
        worth = np.where(originals[a] == originals[b], _TRANSLATION, 1.0)
        for own, rows in zip(examples, (~likeness.mixed, likeness.mixed), strict=True):
            weights = (rows & ~likeness.apart) * worth
            for side, total in ((same, 1000), (~same, 1000 * _STRANGERS)):
                weights[side] *= total / max(weights[side].sum(), 1)
            own.append((likeness.features, same, weights))
    fitted = replace(
        resolver.linking, one_language=_fit(examples[0]), two_languages=_fit(examples[1])
    )
    held = [(collections.story_numbers(own), resolver.likeness(own)) for own in dev]

    def score(cut: float) -> float:
        option = replace(fitted, story_threshold=cut)
        return fmean(cluster_scores(gold, own.stories(option))["B-cubed"] for gold, own in held)

    return replace(fitted, story_threshold=_strictest(score, _STORY_SLACK)[0])


def fit_events(
    resolver: Resolver, train: Sequence[Sequence[Document]], dev: Sequence[Sequence[Document]]
) -> tuple[Linking, float]:
    """The same for events, from predictions on gold mentions. Also returns the mean CoNLL F1."""
    examples = [
        (story.features, np.equal(*gold[story.pairs].T), 1.0 * ~story.clash)
        for results in train
        for gold, story in _labelled(resolver, results)
        if len(story.pairs)
    ]
    fitted = replace(resolver.linking, events=_fit(examples))
    held = [_labelled(resolver, results) for results in dev]

    def conll(cut: float, stories: Sequence[tuple[np.ndarray, Story]]) -> float:
        option = replace(fitted, event_threshold=cut)
        gold = np.concatenate([own for own, _ in stories])
        found = [s.groups(option)[s.events] + n * len(gold) for n, (_, s) in enumerate(stories)]
        return cluster_scores(gold, np.concatenate(found))["CoNLL"]

    threshold, score = _strictest(lambda cut: fmean(conll(cut, own) for own in held), _EVENT_SLACK)
    return replace(fitted, event_threshold=threshold), score


def _labelled(resolver: Resolver, results: Sequence[Document]) -> list[tuple[np.ndarray, Story]]:
    """Each story, after the true event of each of its mentions."""
    gold = collections.event_numbers(results)
    return [
        (np.array([gold[t.found.article, t.found.id] for t in story.mentions], int), story)
        for story in resolver.stories(results)[1]
    ]


def _strictest(score: Callable[[float], float], slack: float) -> tuple[float, float]:
    """The highest threshold that scores nearly the best, and its score."""
    scores = {cut: score(cut) for cut in _CUTS}
    return max(own for own in scores.items() if own[1] >= max(scores.values()) - slack)


def _fit(examples: Sequence[Examples]) -> Logistic:
    names = list(examples[0][0])
    table = np.vstack([np.column_stack([own[name] for name in names]) for own, _, _ in examples])
    same = np.concatenate([own for _, own, _ in examples])
    weights = np.concatenate([own for _, _, own in examples])
    used = weights > 0
    model = LogisticRegression(max_iter=1000).fit(table[used], same[used], weights[used])
    found = dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))
    return Logistic(round(float(model.intercept_[0]), 3), found)
