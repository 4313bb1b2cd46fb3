"""A document with the user's corrections, as data. `analysis.editing` gives them their meaning."""

import hashlib
from enum import StrEnum

import msgspec
from msgspec import Struct

from subevent_core.document import Document, Span

NEW, CORRECTED, REVIEWED = "new", "corrected", "reviewed"


class Kind(StrEnum):
    CONTAINS = "contains"
    SAME = "same"


class Fact(Struct, frozen=True, array_like=True):
    """That one mention's event contains another's, or is the same as it, or that it does not."""

    first: Span
    kind: Kind
    second: Span
    true: bool = True


class Work(Struct, frozen=True, omit_defaults=True):
    """What the user said of a document. A model fills in the rest.

    Attributes:
        document: As it was given, without relations.
        added: What is an event mention, whatever a model detects.
        removed: What is none.
        facts: They agree with each other.
        reviewed: Nothing is missing, so no model adds anything.
    """

    document: Document
    added: tuple[Span, ...] = ()
    removed: tuple[Span, ...] = ()
    facts: tuple[Fact, ...] = ()
    reviewed: bool = False

    @property
    def status(self) -> str:
        if self.reviewed:
            return REVIEWED
        return CORRECTED if self.added or self.removed or self.facts else NEW


def digest(document: Document) -> str:
    """The same for documents with the same text and the same given mentions."""
    spans = [(mention.start, mention.end) for mention in document.mentions]
    return hashlib.sha256(msgspec.json.encode((document.text, spans))).hexdigest()
