"""Pair tables in any of their forms: CSV, TSV, xlsx or JSON Lines."""

from pathlib import Path

from subevent_core import limits
from subevent_core.coreference import data
from subevent_core.errors import InputError
from subevent_core.formats import encoding, jsonl, kinds, pairs, tables

MAX_ROWS = 500_000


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


def read(path: str | Path, *, labelled: bool = False) -> list[pairs.Pair]:
    """The pairs of a file. See `read_bytes`."""
    return read_bytes(encoding.content(path), str(path), labelled=labelled)


def read_bytes(content: bytes, name: str, *, labelled: bool = False) -> list[pairs.Pair]:
    """The pairs of a table, in order. With `labelled`, every row must have a label."""
    with encoding.located(name):
        as_json = kinds.of(content[: kinds.HEAD], name) == "json"
    required = pairs.COLUMNS[:2] + ("label",) * labelled
    optional = [column for column in pairs.COLUMNS if column not in required]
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
                data.check_mention(row[column], column)
    return [pairs._pair(row) for row in rows]


def _has_pair_columns(content: bytes, name: str) -> bool:
    try:
        tables.read_bytes(content, name, pairs.COLUMNS[:1])
    except InputError as error:
        return not isinstance(error, tables.NoHeaderError)
    return True


def _json_rows(content: bytes, name: str) -> list[tables.Row]:
    with encoding.located(name):
        lines = encoding.LINE_END.split(encoding.decode(content))
    rows = []
    for number, line in enumerate(lines, 1):
        if line := line.removeprefix("\ufeff").strip():
            with encoding.located(place := f"{name}, line {number}"):
                if not isinstance(record := jsonl.decode(line), dict):
                    raise InputError("this is not a JSON object. Write one object a line.")
                given = {key: record[key] for key in pairs.COLUMNS if record.get(key) is not None}
                for key in (key for key, value in given.items() if isinstance(value, list | dict)):
                    raise InputError(f"{key} is not text. Give a string.")
                rows.append(tables.Row(place, {key: str(value) for key, value in given.items()}))
    return rows
