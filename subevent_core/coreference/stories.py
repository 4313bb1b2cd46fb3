"""Which articles tell the same story, judged by their words, names, years and openings."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from math import log, sqrt
from statistics import fmean

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform
from scipy.special import logit

from subevent_core.coreference import terms
from subevent_core.coreference.linking import Features, Linking
from subevent_core.document import Document
from subevent_core.events.clustering import cluster
from subevent_core.mentions import particulars
from subevent_core.normalise.forms import forms
from subevent_core.subevents.pairs import all_pairs

#: The opening of an article is this many words, and of those at most this many characters.
OPENING, _OPENING_CHARACTERS = 60, 280
#: A word this far into an article counts half as much as the first.
_HALF = 150
#: Raising their weights to this power leaves the names that an article keeps returning to.
_STRESS = 4
#: A group is two stories if it has two halves of at least `_FEWEST` articles, and the log-odds of
#: one story are `_GAP` higher within the halves than between them. Half of that is enough if each
#: has a name that is in `_OWN` of its own openings and in at most `_STRAY` of the other's articles.
_FEWEST, _GAP, _OWN, _STRAY = 2, 2.0, 0.4, 0.15
#: Each half has at least this share of the group. Fewer articles are one story's other angle.
_SHARE = 0.3
#: Months are read from this many first words.
_LEAD = 150
#: Gives a unit vector for each text, alike in all languages. Shape (texts, width).
Embed = Callable[[Sequence[str]], np.ndarray]


@dataclass(frozen=True)
class Profile:
    """What an article is about.

    Attributes:
        words: All of them, the early ones heavier. `names` holds those that are names.
        first_words: Those of the opening. `first_names` holds its names.
        headline: The dates and numbers of the first sentence.
        years: All that it names, and `months` those near its start.
    """

    language: str | None
    size: int
    opening: str
    words: terms.Terms
    names: terms.Terms
    first_words: terms.Terms
    first_names: terms.Terms
    headline: particulars.Particulars
    years: set[int | str]
    months: set[int | str]

    @classmethod
    def of(cls, document: Document) -> "Profile":
        """The profile of an article that is split into words."""
        words, language = forms(document.words), document.language
        starts = [sentence.start for sentence in document.sentences()]
        lower = {word for word in words if word.islower()}
        inside = (words[n] for sentence in document.sentences() for n in sentence[1:])
        named = {terms.stem(w) for w in inside if w[:1].isupper() and w.lower() not in lower}
        squares: dict[str, float] = defaultdict(float)
        for place, word in enumerate(words):
            squares[terms.stem(word)] += terms.rarity(word, language) ** 2 / (1 + place / _HALF)
        every = {stem: sqrt(total) for stem, total in squares.items() if total}
        first = terms.weighed(words[:OPENING], language)
        stated = [around for _, around in particulars.of_mentions(document, starts)]
        lead = stated[: bisect_left(starts, _LEAD)]
        return cls(
            language,
            len(words),
            " ".join(words[:OPENING])[:_OPENING_CHARACTERS],
            every,
            {stem: weight for stem, weight in every.items() if stem in named},
            first,
            {stem: weight for stem, weight in first.items() if stem in named},
            stated[0] if stated else {},
            {year for own in stated for year in own.get("year", ())},
            {month for own in lead for month in own.get("month", ())},
        )


@dataclass(frozen=True)
class Likeness:
    """How alike every two articles are, in the order of `all_pairs`.

    Attributes:
        mixed: Whether the two are in different languages.
        apart: Whether one story is ruled out: their first sentences name different years, or both
            have names and neither has any of the other's.
    """

    profiles: Sequence[Profile]
    features: Features
    mixed: np.ndarray
    apart: np.ndarray

    @classmethod
    def of(cls, articles: Sequence[Document], embed: Embed) -> "Likeness":
        """Compare articles that are split into words. No pair depends on the other articles."""
        profiles = list(map(Profile.of, articles))
        a, b = all_pairs(len(profiles)).T
        vectors = embed([p.opening for p in profiles])
        early = _known([p.first_names for p in profiles], profiles)
        main = _known([{s: w**_STRESS for s, w in p.names.items()} for p in profiles], profiles)
        years = _differ([p.headline.get("year", set()) for p in profiles])[a, b]
        short = np.array([p.size for p in profiles]) ** -0.5
        nameless = np.array([not p.names for p in profiles])
        features = {
            "words": np.sqrt(terms.cosines([p.words for p in profiles])[a, b]),
            "first words": np.sqrt(terms.cosines([p.first_words for p in profiles])[a, b]),
            "names": np.sqrt(terms.cosines([p.names for p in profiles])[a, b]),
            "no names": nameless[a] | nameless[b],
            "first names, least": np.minimum(early[a, b], early[b, a]),
            "first names, most": np.maximum(early[a, b], early[b, a]),
            "main names, least": np.minimum(main[a, b], main[b, a]),
            "main names, most": np.maximum(main[a, b], main[b, a]),
            "meaning": (vectors @ vectors.T)[a, b],
            "other edition": _differ([p.headline.get("ordinal", set()) for p in profiles])[a, b],
            "other years": _differ([p.years for p in profiles])[a, b],
            "other months": _differ([p.months for p in profiles])[a, b],
            "shortness": np.maximum(short[a], short[b]).clip(max=0.2),
        }
        languages = np.array([str(p.language) for p in profiles])
        mixed, known = languages[a] != languages[b], _shares([p.names for p in profiles], profiles)
        strangers = ~(nameless[a] | nameless[b]) & (known[a, b] + known[b, a] == 0)
        return cls(profiles, features, mixed, years | strangers)

    def chances(self, linking: Linking) -> np.ndarray:
        """For each pair, the probability that it tells one story."""
        same, mixed = linking.one_language, linking.two_languages
        found = np.where(self.mixed, mixed.chances(self.features), same.chances(self.features))
        return np.asarray(found * ~self.apart)

    def stories(self, linking: Linking) -> np.ndarray:
        """Each article's story, numbered in order of first article."""
        count, chances = len(self.profiles), self.chances(linking)
        groups = cluster(count, all_pairs(count), chances, linking.story_threshold)
        first, odds = np.arange(count), squareform(logit(chances.clip(0.01, 0.999)))
        for group in range(groups.max() + 1):
            for story in self._divided(np.flatnonzero(groups == group), odds):
                first[story] = story[0]
        return np.unique(first, return_inverse=True)[1]

    def _divided(self, group: np.ndarray, odds: np.ndarray) -> list[np.ndarray]:
        """Two arrests of two players look like one story, until there are several articles on each.

        To find the halves, words are weighed by how rare they are within the group.
        """
        if len(group) < 2 * _FEWEST:
            return [group]
        profiles = [self.profiles[article] for article in group]
        having = Counter(stem for profile in profiles for stem in profile.words)
        telling = [
            {s: w * log(len(group) / having[s]) for s, w in p.words.items() if having[s] > 1}
            for p in profiles
        ]
        distances = np.sqrt(squareform(1 - terms.cosines(telling), checks=False).clip(0))
        side = fcluster(ward(distances), 2, "maxclust") == 1
        halves = group[side], group[~side]
        a, b = ([*compress(profiles, own)] for own in (side, ~side))
        # Articles in one language are always more alike than those in two.
        comparable = {p.language for p in a} & {p.language for p in b}
        if min(len(a), len(b)) < max(_FEWEST, _SHARE * len(group)) or not comparable:
            return [group]
        within = fmean(squareform(odds[np.ix_(half, half)]).mean() for half in halves)
        needed = _GAP / 2 if _has_own_name(a, b) and _has_own_name(b, a) else _GAP
        if within - odds[np.ix_(*halves)].mean() <= needed:
            return [group]
        return [story for half in halves for story in self._divided(half, odds)]


def _has_own_name(own: Sequence[Profile], others: Sequence[Profile]) -> bool:
    languages = {profile.language for profile in own}  # Others spell names in their own way.
    others = [profile for profile in others if profile.language in languages]
    names = Counter(name for profile in own for name in profile.first_names)
    return len(others) >= _FEWEST and any(
        sum(name in profile.words for profile in others) <= _STRAY * len(others)
        for name, count in names.items()
        if count >= max(_OWN * len(own), _FEWEST)
    )


def _shares(wanted: Sequence[terms.Terms], profiles: Sequence[Profile]) -> np.ndarray:
    """The weight of a row's `wanted` names that occur anywhere in a column's article."""
    both = terms.table([*wanted, *(p.words for p in profiles)])
    return np.asarray((both[: len(profiles)] @ both[len(profiles) :].sign().T).toarray())


def _known(wanted: Sequence[terms.Terms], profiles: Sequence[Profile]) -> np.ndarray:
    """The share of a row's `wanted` names that occur anywhere in a column's article.

    It is a half where there is nothing to go by, as in a script without capitals.
    """
    totals = np.array([sum(names.values()) for names in wanted])
    shares = (_shares(wanted, profiles) + 0.25) / (totals[:, None] + 0.5)
    return np.where([bool(p.names) for p in profiles], shares, 0.5)


def _differ(values: Sequence[set[int | str]]) -> np.ndarray:
    """Whether two sets both have values, and share none. Shape (sets, sets)."""
    given = np.array([bool(own) for own in values])
    shared = terms.cosines([dict.fromkeys(map(str, own), 1.0) for own in values])
    return np.asarray(given[:, None] & given & (shared == 0))
