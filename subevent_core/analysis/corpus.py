"""What a corpus holds: documents, events, links, and how far apart linked events are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import comb

from subevent_core.document import COREF, SUBEVENT_LABELS, Document, Word
from subevent_core.mentions.spans import covered_words
from subevent_core.scoring.protocols import MSUBEVENT, origin
from subevent_core.syntax.words import split

ALL, UNSTATED = "all", "unstated"
#: The first distance, in words, of each bar of a histogram.
BINS = (0, 5, 10, 20, 30, 50, 100, 200)


@dataclass
class Statistics:
    """Counts over some documents.

    Attributes:
        coreference_links: The pairs of mentions of one event within a document.
        cross_document_links: Those in two documents of one language, which share a cluster.
        across: The subevent links whose two mentions are in different sentences.
        distances: The subevent links, by the words from one mention's start to the other's.
    """

    documents: int = 0
    words: int = 0
    events: int = 0
    coreference_links: int = 0
    cross_document_links: int = 0
    across: int = 0
    distances: Counter[int] = field(default_factory=Counter)

    @property
    def links(self) -> int:
        """The number of subevent links, each pair counted once."""
        return self.distances.total()

    def summary(self) -> dict[str, float | None]:
        """The figures of one row of a table. `across_sentences` is a percentage."""
        ordered = sorted(self.distances.elements())
        return {
            "documents": self.documents,
            "words": self.words,
            "events": self.events,
            "subevent_links": self.links,
            "coreference_links": self.coreference_links,
            "cross_document_links": self.cross_document_links,
            "across_sentences": round(100 * self.across / self.links, 1) if ordered else None,
            "median_distance": ordered[len(ordered) // 2] if ordered else None,
        }

    def histogram(self) -> dict[str, int]:
        """The number of links in each range of distances."""
        counts = {}
        for first, end in zip(BINS, [*BINS[1:], None], strict=True):
            name = f"{first}-{end - 1}" if end else f"{first}+"
            inside = (n for d, n in self.distances.items() if first <= d < (end or d + 1))
            counts[name] = sum(inside)
        return counts


def with_corpus_words(document: Document) -> Document:
    """The document with its own words, mSubEvent's tokens and sentences, or else ours."""
    if document.words:
        return document
    if origin(document) != MSUBEVENT:
        return replace(document, words=split(document.text, document.language))
    words = (
        Word(token[0], sentence.start() + token.start(), sentence.start() + token.end(), number)
        for number, sentence in enumerate(re.finditer(r"\S[^\t]*", document.text))
        for token in re.finditer(r"\S+", sentence[0])
    )
    return replace(document, words=tuple(words))


def statistics(documents: Iterable[Document]) -> dict[str, Statistics]:
    """The counts for each language and then, if there are several, for `ALL`."""
    found: dict[str, Statistics] = defaultdict(Statistics)
    whole = Statistics()
    seen = Counter[tuple[str | None, str]]()
    for document in map(with_corpus_words, documents):
        spans = zip(document.mentions, covered_words(document), strict=True)
        first = {mention.id: span.start for mention, span in spans}
        links = [
            (first[r.source], first[r.target])
            for r in document.relations
            if r.label in SUBEVENT_LABELS
        ]
        words = document.words
        cluster = {m.id: m.cluster for m in document.mentions if m.cluster}
        sizes = Counter((document.language, name) for name in cluster.values())
        inside = sum(comb(size, 2) for size in sizes.values()) + sum(
            r.label == COREF and cluster.get(r.source, 0) != cluster.get(r.target, 1)
            for r in document.relations
        )
        outside = sum(size * seen[name] for name, size in sizes.items())
        seen.update(sizes)
        for counts in (found[document.language or UNSTATED], whole):
            counts.documents += 1
            counts.words += len(words)
            counts.events += len(document.mentions)
            counts.coreference_links += inside
            counts.cross_document_links += outside
            counts.across += sum(words[a].sentence != words[b].sentence for a, b in links)
            counts.distances.update(b - a for a, b in links)
    return {**found, ALL: whole} if len(found) > 1 else dict(found)
