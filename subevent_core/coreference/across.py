"""Join the events of the articles of one story."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

import numpy as np
from scipy.special import logit

from subevent_core.coreference import data, retrieval, terms
from subevent_core.coreference.articles import Article
from subevent_core.coreference.clashes import DATES, Setting
from subevent_core.coreference.linking import Features, Linking
from subevent_core.coreference.models import lexical
from subevent_core.coreference.models.outcome import Outcome
from subevent_core.events import clustering
from subevent_core.events.graph import Link

#: Gives unit vectors for each mention's sentence and for the mention in it, alike in all
#: languages. Shape (mentions, 2, width).
Embed = Callable[[Sequence[data.Excerpt]], np.ndarray]
Score = Callable[[data.Topic], Outcome]
_PAIRS_AT_ONCE = 4096


class Story:
    """The articles of one story, with a score for each two of their events that may be one.

    An event is one article's here, and a group is the same event in several articles.

    Attributes:
        events: The event of each of `mentions`.
        pairs: The two mentions that stand for each two events that were scored. Shape (pairs, 2).
        clash: Whether those events' particulars clash.
    """

    def __init__(
        self, articles: Sequence[Article], chances: np.ndarray, embed: Embed, score: Score
    ) -> None:
        """`chances` says how likely each two articles are to be on one story."""
        self.mentions = [told for article in articles for told in article.mentions]
        starts = np.cumsum([0, *(article.events for article in articles)]).tolist()
        placed = list(zip(articles, starts, strict=False))
        self.events = np.array([t.event + start for a, start in placed for t in a.mentions], int)
        self._links = [
            Link(link.whole + start, link.part + start, link.probability)
            for article, start in placed
            for link in article.links
        ]
        self._article = np.repeat(np.arange(len(articles)), np.diff(starts))
        settings = defaultdict(list)
        for event, told in zip(self.events.tolist(), self.mentions, strict=True):
            settings[event].append(told.setting)
        self._settings = [Setting.joined(settings[event]) for event in range(starts[-1])]
        self._compared = retrieval.neighbours(chances)
        self.pairs, self._wholes = np.zeros((0, 2), int), np.zeros((0, 2))
        self.features: Features = {}
        if sum(bool(article.mentions) for article in articles) > 1:
            self._score(chances, embed, score)
        both = ((self._settings[a], self._settings[b]) for a, b in self.events[self.pairs].tolist())
        self.clash = np.array([a.clashes(b) for a, b in both], bool)

    def groups(self, linking: Linking) -> np.ndarray:
        """The group of each event, numbered in order of first mention."""
        parts = defaultdict(set)
        for link in self._links:
            parts[link.whole].add(link.part)
            parts[link.part].add(link.whole)
        counts = self._compared | np.eye(len(self._compared), dtype=bool)

        def counted(first: list[int], second: list[int]) -> float:
            a, b = (Setting.joined([self._settings[e] for e in own]) for own in (first, second))
            if a.clashes(b, DATES) or any(not parts[e].isdisjoint(second) for e in first):
                return inf
            return float(counts[np.ix_(self._article[first], self._article[second])].sum())

        same = linking.events.chances(self.features) if len(self.pairs) else np.zeros(0)
        pairs, threshold = self.events[self.pairs], linking.event_threshold
        return clustering.cluster(
            len(self._article), pairs, same * ~self.clash, threshold, counted=counted
        )

    def links(self, groups: np.ndarray, threshold: float) -> list[Link]:
        """The part-whole links between groups.

        An article that mentions both groups decides. For other groups, the pair model's mean
        probability must be over `threshold`.
        """
        told = (
            replace(k, whole=int(groups[k.whole]), part=int(groups[k.part])) for k in self._links
        )
        articles = defaultdict(set)
        for group, article in zip(groups.tolist(), self._article.tolist(), strict=True):
            articles[group].add(article)
        guessed = (
            link
            for link in clustering.link(groups, self.events[self.pairs], self._wholes, threshold)
            if articles[link.whole].isdisjoint(articles[link.part])
        )
        return clustering.acyclic(
            link for own in (told, guessed) for link in sorted(own, key=lambda k: -k.strength)
        )

    def _score(self, chances: np.ndarray, embed: Embed, score: Score) -> None:
        found = [told.found for told in self.mentions]
        spans, actions = [own.span for own in found], [own.description.action for own in found]
        sentences, inside = embed(spans).transpose(1, 0, 2)
        alone = embed([data.Excerpt(action) for action in actions])[:, 0]
        article = self._article[self.events]
        members = [np.flatnonzero(article == number) for number in range(len(chances))]
        vectors = np.hstack([alone, inside])
        self.pairs = pairs = retrieval.candidates(vectors, self.events, members, self._compared)
        if not len(pairs):
            return
        outcome = score(data.Topic("", spans, pairs, np.full(len(pairs), -1)))
        self._wholes = outcome.probabilities[:, [data.FIRST, data.SECOND]]
        a, b = pairs.T
        ends = self.events[pairs]
        spelling = lexical.similarities(actions, pairs)[:, 1]
        rarity = np.array([told.rarity for told in self.mentions])[pairs].mean(1)
        first = np.full(len(self._article), inf)
        np.minimum.at(first, self.events, [span.sentence for span in spans])
        wholes = np.bincount([link.whole for link in self._links], minlength=len(first))
        status = np.array([bool(own.description.status) for own in found])
        same = logit(outcome.probabilities[:, data.IDENTICAL].clip(1e-3, 1 - 1e-3))
        action, placed = _products(alone, pairs), _products(inside, pairs)
        described = _shared([told.described for told in self.mentions], pairs)
        behind = _behind(action + placed + described, ends, article[pairs])
        self.features = {
            "pair model": same,
            "spelling": spelling,
            "rare spelling": spelling * rarity,
            "rarity": rarity,
            "action": action,
            "action in sentence": placed,
            "sentence": _products(sentences, pairs),
            "description words": described,
            "sentence words": _shared([told.sentence for told in self.mentions], pairs),
            "behind a rival, least": behind.min(1),
            "behind a rival, most": behind.max(1),
            "both early": 1 / (1 + first[ends].max(1)),
            "both wholes": np.log1p(wholes[ends].min(1)),
            "other status": status[a] != status[b],
            "story": chances[article[a], article[b]],
        }


def _behind(nearness: np.ndarray, events: np.ndarray, articles: np.ndarray) -> np.ndarray:
    """For both events of each pair, how much nearer its best match in the other's article is."""
    keys = events * (articles.max() + 1) + articles[:, ::-1]
    rivals = np.unique(keys, return_inverse=True)[1].reshape(-1, 2)
    best = np.full(rivals.max() + 1, -inf)
    np.maximum.at(best, rivals, nearness[:, None])
    return np.asarray(best[rivals] - nearness[:, None])


def _products(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    parts = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    return np.concatenate([(vectors[p[:, 0]] * vectors[p[:, 1]]).sum(1) for p in parts])


def _shared(texts: Sequence[terms.Terms], pairs: np.ndarray) -> np.ndarray:
    rows = terms.unit(texts)
    return np.asarray(np.sqrt(rows[pairs[:, 0]].multiply(rows[pairs[:, 1]]).sum(axis=1)))
