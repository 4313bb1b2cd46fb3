"""What the coreference models read: mentions in their sentences, and labelled pairs of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from subevent_core.document import CHILD_PARENT, COREF, PARENT_CHILD, Document
from subevent_core.formats import pairs as tables
from subevent_core.mentions.spans import covered_words
from subevent_core.scoring.protocols import origin
from subevent_core.subevents.pairs import all_pairs

#: The order of every model's scores. FIRST and SECOND say which mention is the whole.
IDENTICAL, FIRST, SECOND, APART = CLASSES = range(4)
#: Gold labels that leave a choice: part-whole either way, and what a corpus rules out.
EITHER, NOT_SAME, NOT_PART = range(4, 7)
#: For each gold label, its index in `formats.pairs.LABELS`. Doubt counts as NONE.
THREE_WAY = np.array([0, 1, 1, 2, 1, 2, 2])
SPLITS = ("train", "dev", "test")


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A mention, with as much of its surroundings as is known.

    Attributes:
        offset: Where `text` starts in `context`, or -1 if it is not there.
        article: Shared by the mentions of one article. Empty if unknown.
        sentence: The number of its sentence in that article.
    """

    text: str
    context: str = ""
    offset: int = -1
    article: str = ""
    sentence: int = 0

    def bare(self) -> "Excerpt":
        """The words alone."""
        return Excerpt(self.text)


@dataclass(frozen=True, eq=False)
class Topic:
    """The labelled pairs of one topic.

    Attributes:
        pairs: Indices into `spans`. Shape (pairs, 2).
        hard: For each kind of hard case, which pairs are of it.
    """

    name: str
    spans: Sequence[Excerpt]
    pairs: np.ndarray
    gold: np.ndarray
    hard: dict[str, np.ndarray] | None = None

    def take(self, rows: np.ndarray) -> "Topic":
        """Some of the pairs, with only the mentions that they use."""
        used, pairs = np.unique(self.pairs[rows], return_inverse=True)
        hard = self.hard and {kind: marks[rows] for kind, marks in self.hard.items()}
        spans = [self.spans[index] for index in used]
        return Topic(self.name, spans, pairs.reshape(-1, 2), self.gold[rows], hard)

    def bare(self) -> "Topic":
        """The same pairs without contexts."""
        return replace(self, spans=[span.bare() for span in self.spans])


def joined(topics: Sequence[Topic]) -> Topic:
    """The pairs of several topics as one, in order."""
    starts = np.cumsum([0, *(len(topic.spans) for topic in topics)])
    hard = [topic.hard for topic in topics if topic.hard]
    return Topic(
        topics[0].name,
        [span for topic in topics for span in topic.spans],
        np.concatenate([t.pairs + start for t, start in zip(topics, starts, strict=False)]),
        np.concatenate([topic.gold for topic in topics]),
        {k: np.concatenate([h[k] for h in hard]) for k in hard[0]}
        if len(hard) == len(topics)
        else None,
    )


def split_names(names: Iterable[str]) -> dict[str, str]:
    """The split of each topic: 70% train, 15% dev and 15% test, whatever their order."""
    order = sorted(set(names), key=lambda name: sha256(ascii(name).encode()).digest())
    held = max(len(order) * 15 // 100, len(order) >= 3)
    train = (len(order) * 70 + 50) // 100 if len(order) >= 7 else len(order) - 2 * held
    return {name: SPLITS[(n >= train) + (n >= train + held)] for n, name in enumerate(order)}


def spans_of(document: Document, article: str | None = None) -> list[Excerpt]:
    """The mentions of a document that is split into words, each with its sentence."""
    sentences, words, spans = document.sentences(), document.words, []
    for mention, covered in zip(document.mentions, covered_words(document), strict=True):
        first, last = words[covered[0]].sentence, words[covered[-1]].sentence
        start = min(words[sentences[first][0]].start, mention.start)
        context = document.text[start : max(words[sentences[last][-1]].end, mention.end)]
        spans.append(
            Excerpt(mention.text, context, mention.start - start, article or document.id, first)
        )
    return spans


def from_relations(document: Document) -> Topic:
    """A document's pairs, labelled by its subevent and coreference links.

    mSubEvent has no coreference and lists a sample of its unrelated pairs: only those are used.
    """
    place = {mention.id: index for index, mention in enumerate(document.mentions)}
    codes = {PARENT_CHILD: FIRST, CHILD_PARENT: SECOND, COREF: IDENTICAL}
    sampled = origin(document).sampled
    gold = np.full((len(place), len(place)), -1 if sampled else APART)
    for relation in document.relations:
        code = codes.get(relation.label, NOT_PART if sampled else APART)
        gold[place[relation.source], place[relation.target]] = code
    pairs = all_pairs(len(place))
    pairs = pairs[gold[*pairs.T] >= 0]
    return Topic(document.id, spans_of(document), pairs, gold[*pairs.T])


def from_clusters(name: str, documents: Sequence[Document]) -> Topic:
    """Every pair across documents that mark identity alone."""
    clusters = np.array([m.cluster or f"{d.id} {m.id}" for d in documents for m in d.mentions])
    pairs = all_pairs(len(clusters))
    same = clusters[pairs[:, 0]] == clusters[pairs[:, 1]]
    spans = [span for document in documents for span in spans_of(document)]
    return Topic(name, spans, pairs, np.where(same, IDENTICAL, NOT_SAME))


def from_rows(rows: Sequence[tables.Pair], name: str = "") -> Topic:
    """The rows of a pair table, in order. A row without a label has the gold -1."""
    number: dict[Excerpt, int] = {}
    pairs = [
        number.setdefault(Excerpt(text, context, context.find(text)), len(number))
        for row in rows
        for text, context in ((row.mention_a, row.context_a), (row.mention_b, row.context_b))
    ]
    codes = {tables.IDENTITY: IDENTICAL, tables.PART_WHOLE: EITHER, tables.NONE: APART}
    codes |= {"a": FIRST, "b": SECOND}
    gold = [codes.get(row.whole or row.label or "", -1) for row in rows]
    return Topic(name, list(number), np.array(pairs, int).reshape(-1, 2), np.array(gold, int))


def by_topic(rows: Iterable[tables.Pair]) -> list[Topic]:
    """The rows of a pair table, grouped by their column `topic`."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.topic or ""].append(row)
    return [from_rows(group, name) for name, group in groups.items()]
