"""Tables of mention pairs, for event coreference."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from subevent_core import limits
from subevent_core.errors import InputError
from subevent_core.formats import encoding, tables
from subevent_core.formats.labels import letters

IDENTITY, PART_WHOLE, NONE = LABELS = ("IDENTITY", "PART-WHOLE", "NONE")
_LABELS = {letters(label): label for label in LABELS}


@dataclass(frozen=True, slots=True)
class Pair:
    """Two event mentions, each with the text around it if that is known.

    Attributes:
        label: One of `LABELS`, or None if the pair is not labelled.
        whole: "a" or "b": which of a PART-WHOLE pair contains the other, if that is known.
        probability: Of `label`, in a prediction.
    """

    mention_a: str
    mention_b: str
    context_a: str = ""
    context_b: str = ""
    label: str | None = None
    whole: str | None = None
    topic: str | None = None
    probability: float | None = None


COLUMNS = tuple(field.name for field in fields(Pair))


def read(path: Path | str) -> list[Pair]:
    """The pairs of a CSV, TSV or xlsx file, in order."""
    return read_bytes(encoding.content(path), str(path))


def read_bytes(data: bytes, name: str) -> list[Pair]:
    """The pairs of an uploaded table."""
    if not (rows := tables.read_bytes(data, name, COLUMNS[:2], COLUMNS[2:])):
        raise InputError(f"{name}: there are no pairs below the header. Add at least one.")
    return [_pair(row) for row in rows]


def write(pairs: Iterable[Pair]) -> str:
    """CSV that `read` gives back."""
    return tables.write(map(asdict, pairs), COLUMNS)


def _pair(row: tables.Row) -> Pair:
    limits.check(row.place, sum(map(len, row.cells.values())), limits.MAX_CHARACTERS, "characters")
    with encoding.located(row.place):
        label = _LABELS.get(letters(row["label"]))
        if row["label"] and not label:
            raise InputError(
                f'label "{" ".join(row["label"][:40].split())}" is unknown. '
                "Use IDENTITY, PART-WHOLE or NONE."
            )
        whole = row["whole"].lower() or None
        if whole not in (None, "a", "b"):
            raise InputError(f"whole {row['whole'][:40]!r} is unknown. Use a, b or nothing.")
        if whole and label != PART_WHOLE:
            raise InputError("whole is given, but the label is not PART-WHOLE. Correct one.")
        return Pair(
            row.required("mention_a"),
            row.required("mention_b"),
            row["context_a"],
            row["context_b"],
            label,
            whole,
            row["topic"] or None,
            row.probability(),
        )
