"""One article's events as Predict gives them, with what it takes to find them in others."""

from dataclasses import dataclass

from subevent_core.coreference import clashes, terms
from subevent_core.coreference.graph import ArticleGraph, Found
from subevent_core.document import Document
from subevent_core.events.graph import Link
from subevent_core.mentions import particulars
from subevent_core.normalise.forms import forms


@dataclass(frozen=True, slots=True)
class Told:
    """A mention, and what its article tells about it.

    Attributes:
        event: Its number within the article.
        rarity: That of its head word.
        described: The words of its description, and `sentence` those of its sentence.
    """

    found: Found
    event: int
    rarity: float
    described: terms.Terms
    sentence: terms.Terms
    setting: clashes.Setting


@dataclass(frozen=True)
class Article:
    """The mentions in text order, and every part-whole link between their events."""

    mentions: list[Told]
    events: int
    links: tuple[Link, ...]

    @classmethod
    def of(cls, result: Document) -> "Article":
        """From a parsed document with its relations."""
        graph, language, words = ArticleGraph.of(result), result.language, forms(result.words)
        event_of = {found: event for event, own in enumerate(graph.events) for found in own}
        in_order = sorted(event_of, key=lambda found: (found.start, found.end))
        sentences = [terms.weighed(words[s.start : s.stop], language) for s in result.sentences()]
        stated = particulars.of_mentions(result, [found.description.head for found in in_order])
        mentions = [
            Told(
                found,
                event_of[found],
                terms.rarity(words[found.description.head], language),
                terms.weighed(found.description.text.split(), language),
                sentences[found.span.sentence],
                clashes.Setting(own, around, frozenset([language])),
            )
            for found, (own, around) in zip(in_order, stated, strict=True)
        ]
        return cls(mentions, len(graph.events), graph.links)
