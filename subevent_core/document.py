"""The one data model. Offsets count code points of `Document.text`, which is never changed."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count, groupby
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from subevent_core.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

PARENT_CHILD, CHILD_PARENT, COREF, NOREL = "PARENT-CHILD", "CHILD-PARENT", "COREF", "NOREL"
#: The order of every probability vector.
LABELS = (PARENT_CHILD, CHILD_PARENT, COREF, NOREL)
SUBEVENT_LABELS = (PARENT_CHILD, CHILD_PARENT)
PROTOCOLS = ("all-pairs", "hieve", "msubevent")
#: The languages that the shipped models were trained on.
LANGUAGES = {
    "en": "English",
    "nl": "Dutch",
    "da": "Danish",
    "es": "Spanish",
    "tr": "Turkish",
    "ur": "Urdu",
}
#: Where a stretch of text starts and ends, in code points.
Span = tuple[int, int]


def mirrored(label: str) -> str:
    """The label of the same pair read the other way round."""
    return {PARENT_CHILD: CHILD_PARENT, CHILD_PARENT: PARENT_CHILD}.get(label, label)


@dataclass(frozen=True, slots=True)
class Word:
    """A word or punctuation mark.

    Attributes:
        text: `text[start:end]`, except for the parts of a CoNLL-U contraction, which share a span.
        sentence: Counts from 0, without gaps.
        head: Index into the document's words. None for a sentence's root, and before parsing.
        label: The dependency label. Empty before parsing.
    """

    text: str
    start: int
    end: int
    sentence: int
    head: int | None = None
    label: str = ""


@dataclass(frozen=True, slots=True)
class Mention:
    """The words that name an event. `cluster` identifies the event across documents."""

    id: str
    start: int
    end: int
    text: str
    cluster: str | None = None


@dataclass(frozen=True, slots=True)
class Relation:
    """A labelled pair of mentions, `source` first in the text.

    Attributes:
        probability: None in gold annotation.
        rows: How often a corpus file lists the pair, which mSubEvent's protocol counts.
    """

    source: str
    target: str
    label: str
    probability: float | None = None
    rows: int = 1


@dataclass(frozen=True, slots=True)
class Document:
    """A text with whatever is known about it: input, gold annotation or a prediction.

    Attributes:
        language: An ISO 639-1 code, or None to have it detected.
        mentions: In text order.
        relations: A pair that is not listed is NOREL.
        marked: The mentions are given, even if there are none, so none are detected.
        protocol: The published protocol of the corpus that the document is from.
            `scoring.protocols.origin` says what follows from it.
        labelled_by: "model" where a language model wrote the gold labels.
        notes: What a reader of this result should know, such as which pairs were left unscored.
    """

    id: str
    text: str
    language: str | None = None
    words: tuple[Word, ...] = ()
    mentions: tuple[Mention, ...] = ()
    relations: tuple[Relation, ...] = ()
    marked: bool = False
    topic: str | None = None
    protocol: str | None = None
    labelled_by: str | None = None
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        start = " ".join(str(self.text)[:200].split())
        start = start if len(start) <= 50 else f"{start[:49]}…"
        counts = {
            "mention": len(self.mentions),
            "relation": len(self.relations),
            "note": len(self.notes),
        }
        said = [
            f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n or noun != "note"
        ]
        return f"<Document {self.id!r}: {start!r}, {', '.join(said)}>"

    def _repr_html_(self) -> str:
        """The marked text beside the hierarchy, as a notebook shows it."""
        return str(_later("figures.picture:notebook")(self))

    def to_dict(self, *, words: bool = False) -> dict[str, Any]:
        """The object that a line of JSON Lines holds. With `words`, the words and trees too."""
        return dict(_later("formats.jsonl:to_record")(self, words=words))

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Document":
        """The document in an object such as `to_dict` gives. Only `text` is required."""
        document: Document = _later("formats.jsonl:from_record")(record)
        return document

    def to_pandas(self) -> "DataFrame":
        """One row for each relation, with the mentions' words beside their ids."""
        table: DataFrame = _later("formats.predictions:frame")([self])
        return table

    @property
    def parsed(self) -> bool:
        """Whether the words carry dependency trees."""
        return bool(self.words) and all(word.label for word in self.words)

    def sentences(self) -> list[range]:
        """The word indices of each sentence."""
        spans, start = [], 0
        for _, words in groupby(self.words, key=lambda word: word.sentence):
            spans.append(range(start, start := start + len(list(words))))
        return spans

    def mention(self, id: str) -> Mention:
        """The mention with this id."""
        for mention in self.mentions:
            if mention.id == id:
                return mention
        known = ", ".join(mention.id for mention in self.mentions[:12]) or "none"
        more = ", ..." if len(self.mentions) > 12 else ""
        raise InputError(f'{self.id}: there is no mention "{id}". Its mentions: {known}{more}.')

    def annotated(
        self, mentions: Iterable[Mention], relations: Iterable[Relation] = ()
    ) -> "Document":
        """This text with these mentions and relations, checked and put in text order.

        A relation given against text order is mirrored, and repeats are counted in `rows`.
        """
        ordered = tuple(sorted(mentions, key=lambda mention: (mention.start, mention.end)))
        place: dict[str, int] = {}
        for mention in ordered:
            self._check(mention)
            if mention.id in place:
                raise InputError(f'mention id "{mention.id}" is used twice. Give each its own.')
            place[mention.id] = len(place)
        pairs: dict[tuple[int, int], Relation] = {}
        for relation in relations:
            source, target = relation.source, relation.target
            if source not in place or target not in place or source == target:
                raise InputError(
                    f'relation "{source}" to "{target}" must join two of the listed mentions.'
                )
            if place[source] > place[target]:
                label = mirrored(relation.label)
                relation = replace(relation, source=target, target=source, label=label)
            key = place[relation.source], place[relation.target]
            if earlier := pairs.get(key):
                if earlier.label != relation.label:
                    raise InputError(
                        f'"{relation.source}" and "{relation.target}" are both {earlier.label} '
                        f"and {relation.label}. Keep one label."
                    )
                relation = replace(earlier, rows=earlier.rows + relation.rows)
            pairs[key] = relation
        in_order = tuple(pairs[key] for key in sorted(pairs))
        return replace(self, mentions=ordered, relations=in_order, marked=True)

    def likely(self, least: float) -> "Document":
        """This document less the relations whose probability is under `least`."""
        kept = (r for r in self.relations if r.probability is None or r.probability >= least)
        return replace(self, relations=tuple(kept))

    def with_mention(self, start: int, end: int) -> "Document":
        """This document with one more mention, under a new id, and without relations."""
        taken = {mention.id for mention in self.mentions}
        id = next(f"e{n}" for n in count(len(taken) + 1) if f"e{n}" not in taken)
        return self.annotated([*self.mentions, Mention(id, start, end, self.text[start:end])])

    def without_mention(self, id: str) -> "Document":
        """This document less one mention, and without relations."""
        removed = self.mention(id)
        return self.annotated(mention for mention in self.mentions if mention != removed)

    def excerpt(self, first: int, last: int) -> "Document":
        """The sentences from `first` up to `last`, with their words and trees but no mentions."""
        start, end = (bisect_left(self.words, n, key=lambda w: w.sentence) for n in (first, last))
        offset = self.words[start].start
        words = tuple(
            Word(
                word.text,
                word.start - offset,
                word.end - offset,
                word.sentence - first,
                None if word.head is None else word.head - start,
                word.label,
            )
            for word in self.words[start:end]
        )
        return Document(self.id, self.text[offset : self.words[end - 1].end], self.language, words)

    def _check(self, mention: Mention) -> None:
        span = f'mention "{mention.id}" has offsets {mention.start} to {mention.end}'
        if not 0 <= mention.start < mention.end <= len(self.text):
            raise InputError(f"{span}, in a text of {len(self.text)} characters. Correct them.")
        if (found := self.text[mention.start : mention.end]) != mention.text:
            raise InputError(
                f"{span}, where the text has {found!r}, not {mention.text!r}. Correct them."
            )


def _later(name: str) -> Any:
    """A function of a layer above, found when it is called, since every layer imports this one."""
    return resolve_name(f"{__package__}.{name}")
