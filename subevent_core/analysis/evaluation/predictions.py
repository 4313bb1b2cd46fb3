"""Another system's predictions, matched to the gold documents."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from subevent_core.analysis.evaluation.gold import read_source
from subevent_core.analysis.run import Unmatched
from subevent_core.document import NOREL, Document
from subevent_core.errors import InputError
from subevent_core.formats import predictions as files


@dataclass(frozen=True)
class Predictions:
    """One predicted document, or None, for each gold one; and what could not be placed."""

    name: str
    documents: tuple[Document | None, ...]
    unmatched: tuple[Unmatched, ...]
    strays: int = 0

    @classmethod
    def read(cls, gold: Sequence[Document], path: str) -> "Predictions":
        """From a table of relations, a file or folder of documents, or `-`."""
        if path == "-" or Path(path).is_fifo():
            return cls.match(gold, read_source(path), "standard input")
        return cls.match(gold, files.read(path, gold), path)

    @classmethod
    def read_bytes(cls, gold: Sequence[Document], data: bytes, name: str) -> "Predictions":
        """From an uploaded file."""
        return cls.match(gold, files.read_bytes(data, name, gold), name)

    @classmethod
    def match(
        cls, gold: Sequence[Document], predicted: Iterable[Document], name: str = "predictions"
    ) -> "Predictions":
        """Match documents by id and text, then by id, then by text. Refuses if nothing matches."""
        predicted = list(predicted)
        found, left = paired(gold, predicted, ("id", "text"), ("id",), ("text",))
        reason = "the document is not in the gold, or is predicted twice"
        unmatched = [entry for d in left for entry in _listed(d, set(), reason)]
        for index, (right, guess) in enumerate(zip(gold, found, strict=True)):
            if guess is None:
                continue
            fitting = [m for m in guess.mentions if (right.text[m.start : m.end] or None) == m.text]
            if len(fitting) < len(guess.mentions):
                ids = {mention.id for mention in fitting}
                unmatched += _listed(guess, ids, "a mention is not found in the gold text")
                relations = (r for r in guess.relations if {r.source, r.target} <= ids)
                found[index] = replace(guess, text=right.text).annotated(fitting, relations)
        _refuse_foreign(name, gold, predicted, found, unmatched)
        return cls(name, tuple(found), tuple(unmatched), len(left))

    def notes(self) -> list[str]:
        """What a reader of the scores should know."""
        notes = []
        if missing := sum(document is None for document in self.documents):
            notes.append(
                f"{missing:,} of {len(self.documents):,} gold documents have no predictions. "
                "Their pairs count as NOREL."
            )
        if self.strays:
            notes.append(f"{self.strays:,} predicted documents match no gold document.")
        return notes


def paired(
    first: Sequence[Document], second: Iterable[Document], *ways: tuple[str, ...]
) -> tuple[list[Document | None], list[Document]]:
    """For each of `first`, the one of `second` with equal fields; and those that are left over.

    Args:
        ways: The fields that must be equal, tried in turn. An empty text alone matches nothing.
    """
    found: list[Document | None] = [None] * len(first)
    left = list(second)
    for fields in ways:
        free = defaultdict(list)
        for index, document in enumerate(first):
            if found[index] is None:
                free[tuple(getattr(document, field) for field in fields)].append(index)
        waiting, left = left, []
        for document in waiting:
            key = tuple(getattr(document, field) for field in fields)
            if any(key) and (places := free[key]):
                found[places.pop(0)] = document
            else:
                left.append(document)
    return found, left


def _refuse_foreign(
    name: str,
    gold: Sequence[Document],
    predicted: Sequence[Document],
    found: Sequence[Document | None],
    unmatched: Sequence[Unmatched],
) -> None:
    """A file for other documents or mentions would score 0, which says nothing of its system."""
    placed = (
        bool({(m.start, m.end) for m in right.mentions} & _linked(guess))
        for right, guess in zip(gold, found, strict=True)
        if guess
    )
    if any(found) and (any(placed) or not any(map(_linked, predicted))):
        return
    reasons = (f'"{u.source}" and "{u.target}" of "{u.document}": {u.reason}' for u in unmatched)
    example = next((f" The first is {reason}." for reason in reasons), "")
    raise InputError(
        f"{name}: none of its predictions matches the gold.{example} Give predictions for these "
        "documents, and name their mentions by id, words or offsets."
    )


def _linked(document: Document) -> set[tuple[int, int]]:
    ids = {id for r in document.relations for id in (r.source, r.target)}
    return {(mention.start, mention.end) for mention in document.mentions if mention.id in ids}


def _listed(document: Document, placed: set[str], reason: str) -> list[Unmatched]:
    text = {mention.id: mention.text or mention.id for mention in document.mentions}
    return [
        Unmatched(document.id, text[r.source], text[r.target], r.label, reason)
        for r in document.relations
        if r.label != NOREL and not {r.source, r.target} <= placed
    ]
