"""Two mentions are not one event if they give different names, places, dates or numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import regex

from subevent_core.coreference import terms
from subevent_core.coreference.data import Excerpt, Topic
from subevent_core.document import Document
from subevent_core.mentions.particulars import KINDS, Particulars, of_mentions
from subevent_core.syntax.language import detect
from subevent_core.syntax.words import split

#: What dates an event, or numbers it in a series.
DATES = ("year", "month", "day", "weekday", "ordinal")
#: A capitalised word that is commoner than this only starts a sentence.
_NAME = 0.3
#: Names are compared by this many letters, so that "Gentse" is "Gent".
_STEM = 4
_YEAR = regex.compile(r"\s*\b(?:(?:van|in|uit|of)\s+)?((?:1\d|20)\d\d)\b", regex.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Setting:
    """The particulars of an event itself, those of its sentences, and the languages of those."""

    own: Particulars
    around: Particulars
    languages: frozenset[str | None]

    @classmethod
    def joined(cls, settings: Sequence["Setting"]) -> "Setting":
        """The setting of an event with several mentions."""
        return cls(
            _union(setting.own for setting in settings),
            _union(setting.around for setting in settings),
            frozenset().union(*(setting.languages for setting in settings)),
        )

    def clashes(self, other: "Setting", kinds: Sequence[str] = KINDS) -> bool:
        """Whether both have particulars of one kind, of which the other's sentences have none.

        Names are not compared across languages, which spell them differently.
        """
        return any(
            self.own[kind].isdisjoint(other.around[kind])
            and other.own[kind].isdisjoint(self.around[kind])
            and (kind != "name" or bool(self.languages & other.languages))
            for kind in kinds
            if kind in self.own and kind in other.own
        )


def in_words(a: str, b: str) -> bool:
    """Whether two mentions clash, judged by their own words and without a parse."""
    language = detect(f"{a} {b}")
    documents = [Document("mention", text, language, split(text, language)) for text in (a, b)]
    if not all(document.words for document in documents):
        return False
    return _stated(documents[0]).clashes(_stated(documents[1])) or _differ_in_names(*documents)


def without_shared_years(topic: Topic) -> Topic:
    """The same pairs, less the years of two mentions without context that name the same ones.

    In news a year mostly marks some other event, so the models take any year for a sign of NONE.
    """
    spans, pairs = list(topic.spans), topic.pairs.copy()
    years = [set() if span.context else set(_YEAR.findall(span.text)) for span in spans]
    for row, (a, b) in enumerate(topic.pairs.tolist()):
        if years[a] and years[a] == years[b]:
            texts = [_YEAR.sub("", spans[end].text).strip() for end in (a, b)]
            if all(texts):
                pairs[row] = len(spans), len(spans) + 1
                spans += map(Excerpt, texts)
    return replace(topic, spans=spans, pairs=pairs)


def _stated(mention: Document) -> Setting:
    firsts = [sentence.start for sentence in mention.sentences()]
    found = _union(around for _, around in of_mentions(mention, firsts))
    return Setting(found, found, frozenset([mention.language]))


def _differ_in_names(a: Document, b: Document) -> bool:
    """Whether each has capitalised words that the other lacks, and all else is the same.

    This finds a name that comes first, and one beside a name that the two share.
    """
    first, second = ({word.text.casefold(): word.text for word in d.words} for d in (a, b))
    own = [[one[key] for key in one.keys() - other] for one, other in permutations((first, second))]
    named = (w[0].isupper() and terms.rarity(w, a.language) > _NAME for words in own for w in words)
    return all(own) and bool(first.keys() & second) and all(named)


def _union(several: Iterable[Particulars]) -> Particulars:
    found: Particulars = {}
    for own in several:
        for kind, values in own.items():
            short = {str(value)[:_STEM] for value in values} if kind == "name" else values
            found.setdefault(kind, set()).update(short)
    return found
