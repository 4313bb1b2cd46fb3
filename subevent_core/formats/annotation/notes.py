"""What a reader has to tell about a file. These notes stay with a document's results."""

from dataclasses import replace

from subevent_core.document import Document

_START = "In the file, "


def added(document: Document, *remarks: str) -> Document:
    """The document with a note for each remark that is not empty."""
    notes = (*document.notes, *(_START + remark for remark in remarks if remark))
    return replace(document, notes=tuple(dict.fromkeys(notes))) if any(remarks) else document


def of_reading(document: Document) -> tuple[str, ...]:
    """The notes that a reader added."""
    return tuple(note for note in document.notes if note.startswith(_START))
