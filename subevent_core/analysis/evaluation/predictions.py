"""Another system's predictions, matched to the gold documents."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from subevent_core.analysis.evaluation.gold import read_source
from subevent_core.analysis.run import Unmatched
from subevent_core.document import NOREL, Document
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
        """Match documents by id and text, then by id, then by text."""
        found: list[Document | None] = [None] * len(gold)
        left = list(predicted)
        for fields in (("id", "text"), ("id",), ("text",)):
            free = defaultdict(list)
            for index, document in enumerate(gold):
                if found[index] is None:
                    free[tuple(getattr(document, field) for field in fields)].append(index)
            waiting, left = left, []
            for document in waiting:
                if places := free[tuple(getattr(document, field) for field in fields)]:
                    found[places.pop(0)] = document
                else:
                    left.append(document)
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


def _listed(document: Document, placed: set[str], reason: str) -> list[Unmatched]:
    text = {mention.id: mention.text or mention.id for mention in document.mentions}
    return [
        Unmatched(document.id, text[r.source], text[r.target], r.label, reason)
        for r in document.relations
        if r.label != NOREL and not {r.source, r.target} <= placed
    ]
