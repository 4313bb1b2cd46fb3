"""Fit the weights and thresholds by which articles form stories, and their events are joined."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from subevent_core import paths
from subevent_core.coreference.across import Story
from subevent_core.coreference.data import all_pairs
from subevent_core.coreference.linking import FILE, Features, Linking, Logistic
from subevent_core.coreference.resolver import Resolver
from subevent_core.document import Document
from subevent_core.formats import corpora
from subevent_core.lens import Lens
from subevent_core.scoring.clusters import cluster_scores
from subevent_core.training.coreference import collections, sources
from subevent_core.training.coreference.train import CoreferenceRecipe

_CUTS = np.linspace(0.1, 0.8, 15).round(2).tolist()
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
    # The pair model has learnt the training topics, so only dev shows how far it can be trusted.
    dev = collections.ecb_plus("dev"), collections.invented("dev"), corpora.load("meantime:nl:dev")
    fitted, score = fit_events(resolver, [[*map(lens.predict, articles)] for articles in dev])
    with paths.replacing(file := Path(recipe.output) / FILE) as temporary:
        temporary.write_bytes(msgspec.json.format(msgspec.json.encode(fitted)) + b"\n")
    print(f"Wrote {file}", file=sys.stderr)
    return score


def fit_stories(
    resolver: Resolver, train: Sequence[Sequence[Document]], dev: Sequence[Sequence[Document]]
) -> Linking:
    """The resolver's linking with new weights for stories, and the threshold with the best B³."""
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

    def score(option: Linking) -> float:
        return fmean(cluster_scores(gold, own.stories(option))["B-cubed"] for gold, own in held)

    return max((replace(fitted, story_threshold=cut) for cut in _CUTS), key=score)


def fit_events(resolver: Resolver, dev: Sequence[Sequence[Document]]) -> tuple[Linking, float]:
    """The same for events, from predictions on gold mentions. Also returns the mean CoNLL F1.

    The last collection only helps to choose the threshold. It is MEANTIME, which links few events
    across articles, so that many of its pairs are one event without being marked.
    """
    held: list[list[tuple[np.ndarray, Story]]] = []
    for results in dev:
        gold = collections.event_numbers(results)
        held.append(
            [
                (np.array([gold[t.found.article, t.found.id] for t in story.mentions], int), story)
                for story in resolver.stories(results)[1]
            ]
        )
    examples = [
        (story.features, np.equal(*gold[story.pairs].T), 1.0 * ~story.clash)
        for own in held[:-1]
        for gold, story in own
        if len(story.pairs)
    ]
    fitted = replace(resolver.linking, events=_fit(examples))

    def conll(option: Linking, stories: Sequence[tuple[np.ndarray, Story]]) -> float:
        gold = np.concatenate([own for own, _ in stories])
        found = [s.groups(option)[s.events] + n * len(gold) for n, (_, s) in enumerate(stories)]
        return cluster_scores(gold, np.concatenate(found))["CoNLL"]

    options = [replace(fitted, event_threshold=cut) for cut in _CUTS]
    scores = [fmean(conll(option, own) for own in held) for option in options]
    return options[int(np.argmax(scores))], max(scores)


def _fit(examples: Sequence[Examples]) -> Logistic:
    names = list(examples[0][0])
    table = np.vstack([np.column_stack([own[name] for name in names]) for own, _, _ in examples])
    same, weights = (np.concatenate([own[part] for own in examples]) for part in (1, 2))  # type: ignore[misc]
    used = weights > 0
    model = LogisticRegression(max_iter=1000).fit(table[used], same[used], weights[used])
    found = dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))
    return Logistic(round(float(model.intercept_[0]), 3), found)
