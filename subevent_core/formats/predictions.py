"""Predictions as a table with one row a relation, and any system's predictions read for scoring."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from subevent_core.document import Document, Mention, Relation, mirrored
from subevent_core.errors import InputError
from subevent_core.formats import files, graphml
from subevent_core.formats.annotation import labels
from subevent_core.formats.io import encoding, kinds, tables

REQUIRED = ("document", "source", "target", "label")
COLUMNS = (
    *REQUIRED,
    "probability",
    *(f"{end}_{part}" for end in ("source", "target") for part in ("text", "start", "end")),
)


def rows(documents: Iterable[Document]) -> Iterator[dict[str, object]]:
    """One row for each relation, under `COLUMNS`."""
    for document in documents:
        spans = {m.id: (m.text, m.start, m.end) for m in document.mentions}
        for r in document.relations:
            cells = document.id, r.source, r.target, r.label, r.probability
            yield dict(zip(COLUMNS, (*cells, *spans[r.source], *spans[r.target]), strict=True))


def write(documents: Iterable[Document], *, header: bool = True) -> str:
    """The relations as spreadsheet-safe CSV."""
    return tables.write(rows(documents), COLUMNS, header=header)


def read(path: Path | str, gold: Iterable[Document] = ()) -> list[Document]:
    """The predictions in a file or folder of any format. See `read_bytes`."""
    if kinds.BY_SUFFIX.get(Path(path).suffix.lower()) in ("table", "graphml"):
        return read_bytes(encoding.content(path), str(path), gold)
    return list(files.read(path))


def read_bytes(data: bytes, name: str, gold: Iterable[Document] = ()) -> list[Document]:
    """The predictions in an uploaded file.

    A table or a graph holds no texts. Each gold document gets a prediction with its text and the
    rows that name it; a mention without offsets is the gold mention of that id. Nothing is dropped:
    an unknown document has an empty text, and an unknown mention has the offsets 0 to 0.
    """
    kind = kinds.BY_SUFFIX.get(Path(name).suffix.lower())
    if kind == "table":
        table = tables.read_bytes(data, name, REQUIRED, COLUMNS)
    elif kind == "graphml":
        with encoding.located(name):
            table = list(graphml.rows(data, name))
    else:
        return files.read_bytes(data, name)
    known = {document.id: document for document in gold}
    groups = defaultdict(list, {id: list[tables.Row]() for id in known})
    for row in table:
        with encoding.located(row.place):
            groups[row.required("document")].append(row)
    return [_document(known.get(id) or Document(id, ""), group) for id, group in groups.items()]


def _document(gold: Document, table: list[tables.Row]) -> Document:
    known = {mention.id: mention for mention in gold.mentions}
    own_offsets = any(row["source_start"] for row in table)
    mentions = {} if own_offsets else dict(known)
    relations: dict[tuple[Mention, Mention], Relation] = {}
    for row in table:
        with encoding.located(row.place):
            source, target = (_mention(row, end, gold, known) for end in ("source", "target"))
            for mention in (source, target):
                if mentions.setdefault(mention.id, mention) != mention:
                    raise InputError(f"{mention.id!r} has other offsets above. Give it one place.")
            if source == target:
                raise InputError("source and target are the same mention. Name two.")
            label = labels.label(row.required("label"))
            if _order(source) > _order(target):
                source, target, label = target, source, mirrored(label)
            relation = Relation(source.id, target.id, label, row.probability())
            if relations.setdefault((source, target), relation).label != label:
                raise InputError("this pair has another label above. Keep one.")
    return replace(
        gold,
        mentions=tuple(sorted(mentions.values(), key=_order)),
        relations=tuple(relations[k] for k in sorted(relations, key=lambda k: [*map(_order, k)])),
        marked=True,
        labelled_by=None,
    )


def _order(mention: Mention) -> tuple[int, int, str]:
    return mention.start, mention.end, mention.id


def _mention(row: tables.Row, end: str, gold: Document, known: dict[str, Mention]) -> Mention:
    id, listed = row.required(end), row[f"{end}_text"]
    offsets = [row[f"{end}_{part}"].removesuffix(".0") for part in ("start", "end")]
    if not any(offsets):
        return known.get(id) or known.get(id.removesuffix(".0")) or Mention(id, 0, 0, listed)
    if not all(offset.isdecimal() and len(offset) < 10 for offset in offsets):
        raise InputError(f"{end}_start and {end}_end are not both whole numbers. Correct them.")
    first, last = map(int, offsets)
    text = gold.text[first:last] if gold.text else listed
    if gold.text and (
        not first < last <= len(gold.text) or text.split() != (listed or text).split()
    ):
        raise InputError(
            f"{id!r} has offsets {first} to {last}, where the gold text has {text[:40]!r}, "
            f"not {listed[:40]!r}. Correct them."
        )
    return Mention(id, first, last, text)
