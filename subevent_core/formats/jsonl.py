"""Our own format: one JSON object a line, for input, gold and predictions alike."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Annotated, Any

import msgspec

from subevent_core import limits
from subevent_core.document import PROTOCOLS, Document, Mention, Relation, Word
from subevent_core.errors import InputError
from subevent_core.formats import maven
from subevent_core.formats.annotation import labels, notes, offsets, trees
from subevent_core.formats.io import encoding, tables

FORMAT = 1
MAX_NESTING = 32
#: What other programs take for a line end, and what UTF-8 cannot hold.
_ESCAPED = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_NOT_A_NUMBER = re.compile(r'(?<!\\)"(\w{1,40})"\s*:\s*(NaN|-?Infinity)\s*[,}]')
_OPTIONAL = ("topic", "protocol", "labelled_by")


class _Mention(msgspec.Struct):
    start: int
    end: int
    id: str | int | None = None
    text: str | None = None
    cluster: str | int | None = None


class _Relation(msgspec.Struct):
    source: str | int
    target: str | int
    label: str
    probability: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    rows: Annotated[int, msgspec.Meta(ge=1, le=1000)] | None = None


class _Record(msgspec.Struct):
    text: str
    format: int | None = None
    id: str | int | None = None
    language: str | None = None
    topic: str | int | None = None
    protocol: str | None = None
    labelled_by: str | None = None
    words: tuple[Word, ...] | None = None
    mentions: list[_Mention] | None = None
    relations: list[_Relation] | None = None
    notes: tuple[str, ...] | None = None


def decode(content: str) -> Any:
    """The value of a JSON text that is nested no deeper than `MAX_NESTING`."""
    too_deep = InputError(f"the JSON is nested over {MAX_NESTING} levels deep. Flatten it.")
    try:
        value = msgspec.json.decode(content)
    except RecursionError:
        raise too_deep from None
    except msgspec.DecodeError as error:
        if found := _NOT_A_NUMBER.search(content):
            raise InputError(
                f"{found[1]} is {found[2]}, which JSON cannot hold. Give a value, or null."
            ) from None
        raise InputError(f"{error}. Write one complete JSON object on each line.") from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        inner = [item.values() if isinstance(item, dict) else item for item in _containers(level)]
        if not inner:
            return value
        level = [item for items in inner for item in items]
    raise too_deep


def objects(data: bytes, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place and the value of each object of a whole file, which holds lines or an array."""
    with encoding.located(name):
        lines = [
            line.removeprefix("\ufeff") for line in encoding.LINE_END.split(encoding.decode(data))
        ]
        filled = {n: line for n, line in enumerate(lines, 1) if is_content(line)}
        if next(iter(filled.values()), "").lstrip().startswith("["):
            values = {f"object {n}": v for n, v in enumerate(decode("\n".join(filled.values())), 1)}
        else:
            values = {}
            for number, line in filled.items():
                with encoding.located(f"line {number}"):
                    values[f"line {number}"] = decode(line)
    for place, value in values.items():
        if not isinstance(value, dict):
            raise InputError(
                f"{name}, {place}: this is not a JSON object. Write one object a line."
            )
        yield f"{name}, {place}", value


def is_content(line: str) -> bool:
    """Whether a line is neither blank nor the edge of a Markdown code block."""
    return bool(line.strip()) and not line.startswith(tables.FENCE)


def from_record(record: Any, id: str = "text") -> Document:
    """The document in one line's object, ours or MAVEN-ERE's. `id` serves if it has none."""
    if not isinstance(record, dict):
        raise InputError('this is not a JSON object. Write a document as {"text": "..."}.')
    if isinstance(version := record.get("format"), int | float) and version > FORMAT:
        raise InputError(
            f"format {version} is newer than this version reads ({FORMAT}). Upgrade subevent-lens."
        )
    if maven.is_submission(record):
        raise InputError(
            "this is MAVEN-ERE's submission format, which holds no text. "
            "Give it to `subevent evaluate --predictions`."
        )
    try:
        if "text" not in record and "tokens" in record:
            return maven.from_record(record, id)
        return _document(msgspec.convert(record, _Record, strict=False), id)
    except msgspec.ValidationError as error:
        problem = str(error).replace("$.", "").replace("Object missing", "missing")
        raise InputError(f"{problem[0].lower()}{problem[1:]}. Correct that field.") from None


def to_record(document: Document, *, words: bool = False) -> dict[str, Any]:
    """One line's object. With `words` it holds the words and trees too, and so all there is."""
    record: dict[str, Any] = {"format": FORMAT, "id": document.id, "language": document.language}
    record |= {key: value for key in _OPTIONAL if (value := getattr(document, key)) is not None}
    record["text"] = document.text
    if words and document.words:
        record["words"] = [asdict(word) for word in document.words]
    if document.marked or document.mentions:
        record["mentions"] = [
            {"id": m.id, "start": m.start, "end": m.end, "text": m.text}
            | ({} if m.cluster is None else {"cluster": m.cluster})
            for m in document.mentions
        ]
        record["relations"] = [
            {"source": r.source, "target": r.target, "label": r.label, "probability": r.probability}
            | ({} if r.rows == 1 else {"rows": r.rows})
            for r in document.relations
        ]
    return record | {"notes": list(document.notes)}


def line(value: object) -> str:
    """Any JSON value as exactly one line, with its line end."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def write(documents: Iterable[Document], *, words: bool = False) -> str:
    """One line for each document."""
    return "".join(line(to_record(document, words=words)) for document in documents)


def _containers(values: list[Any]) -> list[Any]:
    return [value for value in values if isinstance(value, dict | list)]


def _name(value: str | int | None) -> str | None:
    return None if value is None else str(value)


def _document(record: _Record, id: str) -> Document:
    if record.protocol not in (None, *PROTOCOLS):
        raise InputError(f"protocol {record.protocol!r} is unknown. Use {', '.join(PROTOCOLS)}.")
    text = record.text
    document = Document(
        id if record.id is None else str(record.id),
        text,
        record.language or None,
        topic=_name(record.topic),
        protocol=record.protocol,
        labelled_by=record.labelled_by,
        notes=record.notes or (),
    )
    if record.words:
        document = replace(document, words=record.words)
        trees.check_words(document)
    if record.mentions is None and not record.relations:
        return document
    given = record.mentions or []
    limits.check("the document", len(given), limits.MAX_MENTIONS, "mentions")
    covered = sum(len(range(len(text))[m.start : m.end]) for m in given)
    limits.check("the mentions", covered, 10 * limits.MAX_CHARACTERS, "characters")
    spans, remark = offsets.placed(text, [(m.start, m.end, m.text) for m in given])
    mentions = [
        Mention(
            f"e{number}" if m.id is None else str(m.id),
            start,
            end,
            text[start:end] if m.text is None or (start, end) != (m.start, m.end) else m.text,
            _name(m.cluster),
        )
        for number, (m, (start, end)) in enumerate(zip(given, spans, strict=True), 1)
    ]
    relations = labels.one_way(
        Relation(str(r.source), str(r.target), labels.label(r.label), r.probability, r.rows or 1)
        for r in record.relations or ()
    )
    return notes.added(document.annotated(mentions, relations), remark)
