"""Tables of mention pairs, for event coreference: CSV, TSV, xlsx or JSON Lines."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from subevent_core import limits
from subevent_core.errors import InputError
from subevent_core.formats import jsonl
from subevent_core.formats.annotation.labels import letters
from subevent_core.formats.io import encoding, kinds, tables

IDENTITY, PART_WHOLE, NONE = LABELS = ("IDENTITY", "PART-WHOLE", "NONE")
_LABELS = {letters(label): label for label in LABELS}
MAX_ROWS = 500_000
MAX_MENTION_CHARACTERS = 500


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


def check_mention(text: str, name: str = "A mention") -> None:
    """Refuse a mention that is empty or too long."""
    if not text.strip():
        raise InputError(f"{name} is empty. Give the words that name the event.")
    if len(text) > MAX_MENTION_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, over the limit of {MAX_MENTION_CHARACTERS}. "
            "Keep the words that name the event, and give the rest as its context."
        )


def is_table(content: bytes, name: str) -> bool:
    """Whether a file is meant to hold pairs, not articles."""
    with encoding.located(name):
        kind = kinds.of(content[: kinds.HEAD], name)
    if kind == "table":
        try:
            tables.read_bytes(content, name, ["text"])
        except InputError:
            return True
        return _has_pair_columns(content, name)
    if kind == "json":
        start = content[: kinds.HEAD].replace(b"\x00", b"")
        return b'"mention_a"' in start or b'"mention_b"' in start
    return kind == "text" and _has_pair_columns(content, name)


def read(path: str | Path, *, labelled: bool = False) -> list[Pair]:
    """The pairs of a file. See `read_bytes`."""
    return read_bytes(encoding.content(path), str(path), labelled=labelled)


def read_bytes(content: bytes, name: str, *, labelled: bool = False) -> list[Pair]:
    """The pairs of a table, in order. With `labelled`, every row must have a label."""
    with encoding.located(name):
        as_json = kinds.of(content[: kinds.HEAD], name) == "json"
    required = COLUMNS[:2] + ("label",) * labelled
    optional = [column for column in COLUMNS if column not in required]
    rows = (
        _json_rows(content, name)
        if as_json
        else tables.read_bytes(content, name, required, optional)
    )
    if not rows:
        raise InputError(f"{name}: there are no pairs. Add at least one.")
    limits.check(name, len(rows), MAX_ROWS, "pairs")
    for row in rows:
        with encoding.located(row.place):
            for column in required:
                row.required(column)
            for column in required[:2]:
                check_mention(row[column], column)
    return [_pair(row) for row in rows]


def _has_pair_columns(content: bytes, name: str) -> bool:
    try:
        tables.read_bytes(content, name, COLUMNS[:1])
    except InputError as error:
        return not isinstance(error, tables.NoHeaderError)
    return True


def _json_rows(content: bytes, name: str) -> list[tables.Row]:
    rows = []
    for place, record in jsonl.objects(content, name):
        given = {key: record[key] for key in COLUMNS if record.get(key) is not None}
        for key in (key for key, value in given.items() if isinstance(value, list | dict)):
            raise InputError(f"{place}: {key} is not text. Give a string.")
        rows.append(tables.Row(place, {key: str(value) for key, value in given.items()}))
    return rows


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
