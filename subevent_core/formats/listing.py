"""A result as a table for the terminal."""

import re
import unicodedata

from subevent_core.document import NOREL, Document
from subevent_core.normalise import whole

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, without the characters that would steer a terminal."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def columns(rows: list[list[str]], *, numbers: int = 0) -> list[str]:
    """Lines with the cells lined up, those of the last `numbers` columns on the right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            cell + gap if index < len(row) - numbers else gap + cell
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        lines.append("  ".join(cells).rstrip())
    return lines


def write(document: Document) -> str:
    """A heading, a row for each relation, the mentions that are in none, and the notes."""
    names = {mention.id: f"{whole(mention.text)} ({mention.id})" for mention in document.mentions}
    related = sum(relation.label != NOREL for relation in document.relations)
    language = f" ({document.language})" if document.language else ""
    counts = f"{_count(len(names), 'event')}, {_count(related, 'relation')}"
    lines = [printable(f"{document.id}{language}: {counts}")]
    rows = [
        [names[r.source], r.label, names[r.target], f"{p:.2f}" if p is not None else ""]
        for r in document.relations
        for p in [r.probability]
    ]
    if rows:
        lines += columns([["source", "label", "target", "probability"], *rows], numbers=1)
    listed = {id for r in document.relations for id in (r.source, r.target)}
    if alone := [name for id, name in names.items() if id not in listed]:
        lines.append(printable(f"In no relation: {', '.join(alone)}"))
    lines += [printable(f"Note: {note}") for note in document.notes]
    return "\n  ".join(lines) + "\n\n"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in shown)
