"""Predictions as a table with one row a relation, and any system's predictions read for scoring."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from subevent_core.document import Document, Mention, Relation, mirrored
from subevent_core.errors import InputError
from subevent_core.formats import files, graphml, jsonl, maven
from subevent_core.formats.annotation import labels, names
from subevent_core.formats.io import encoding, kinds, tables

if TYPE_CHECKING:
    from pandas import DataFrame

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


def frame(documents: Iterable[Document]) -> "DataFrame":
    """The rows as a table, in which each mention's words stand beside its id."""
    import pandas as pd

    first = ("document", "source", "source_text", "label", "target", "target_text")
    kinds: dict[str, type] = dict.fromkeys(first, str) | {"probability": float}
    kinds |= {name: int for name in COLUMNS if name not in kinds}
    return pd.DataFrame(list(rows(documents)), columns=list(kinds)).astype(kinds)


def write(documents: Iterable[Document], *, header: bool = True) -> str:
    """The relations as spreadsheet-safe CSV."""
    return tables.write(rows(documents), COLUMNS, header=header)


def read(path: Path | str, gold: Iterable[Document] = ()) -> list[Document]:
    """The predictions in a file or folder of any format. See `read_bytes`."""
    path, gold = Path(path), list(gold)
    if path.is_file():
        with encoding.located(str(path)), path.open("rb") as file:
            kind = _kind(file.read(kinds.HEAD), str(path))
        if kind and (found := _linked(kind, encoding.content(path), str(path), gold)) is not None:
            return found
    return list(files.read(path))


def read_bytes(data: bytes, name: str, gold: Iterable[Document] = ()) -> list[Document]:
    """The predictions in an uploaded file.

    A table, a graph or MAVEN-ERE's submission file holds no texts. Each gold document gets a
    prediction with its text and the rows that name it; a mention without offsets is the gold
    mention with that id or those words. Nothing is dropped: an unknown document has an empty text,
    and a mention that is unknown or ambiguous has the offsets 0 to 0.
    """
    with encoding.located(name):
        kind = _kind(data[: kinds.HEAD], name)
    found = _linked(kind, data, name, list(gold)) if kind else None
    return files.read_bytes(data, name) if found is None else found


def _kind(head: bytes, name: str) -> str | None:
    """The format of a file that may hold links without their texts."""
    kind = kinds.of(head, name)
    if kind == "json":
        start = head.replace(b"\x00", b"")
        texts = b'"text"' in start or b'"tokens"' in start
        return (
            kind
            if not texts and (b'"subevent_relations"' in start or b'"coreference"' in start)
            else None
        )
    return kind if kind in ("table", "graphml", "text") else None


def _linked(kind: str, data: bytes, name: str, gold: list[Document]) -> list[Document] | None:
    """The gold with the file's links, or None for a text that holds no table."""
    if (table := _rows(kind, data, name, REQUIRED[len(gold) == 1 :])) is None:
        return None
    known = {document.id: document for document in gold}
    ids, uses = names.Ids(known), Counter(document.id for document in gold)
    groups = defaultdict(list, {id: list[tables.Row]() for id in known})
    for row in table:
        with encoding.located(row.place):
            cell = (
                row.required("document")
                if "document" in row.cells or len(gold) != 1
                else gold[0].id
            )
            if uses[id := ids.find(cell) or cell] > 1:
                raise InputError(
                    f"the id {id!r} is used twice in the gold, so this row fits two documents. "
                    "Give each its own id."
                )
            groups[id].append(row)
    return [_document(known.get(id) or Document(id, ""), group) for id, group in groups.items()]


def _rows(kind: str, data: bytes, name: str, required: tuple[str, ...]) -> list[tables.Row] | None:
    if kind == "table":
        return tables.read_bytes(data, name, required, COLUMNS)
    if kind == "text":
        with suppress(tables.NoHeaderError):
            return tables.read_bytes(data, name, required, COLUMNS)
        return None
    if kind == "graphml":
        with encoding.located(name):
            return list(graphml.rows(data, name))
    table = []
    for place, record in jsonl.objects(data, name):
        with encoding.located(place):
            id, links = maven.from_submission(record)
        cells = ((id, link.source, link.target, link.label) for link in links)
        table += [tables.Row(place, dict(zip(REQUIRED, row, strict=True))) for row in cells]
    return table


def _document(gold: Document, table: list[tables.Row]) -> Document:
    known = names.Mentions(gold)
    own_offsets = any(row["source_start"] for row in table)
    mentions = {} if own_offsets else {mention.id: mention for mention in gold.mentions}
    listed = []
    for row in table:
        with encoding.located(row.place):
            source, target = (_mention(row, end, gold, known) for end in ("source", "target"))
            if source == target and not source.end:  # The same words, for two unknown mentions.
                target = replace(target, id=f"{target.id} again")
            for mention in (source, target):
                if mentions.setdefault(mention.id, mention) != mention:
                    raise InputError(f"{mention.id!r} has other offsets above. Give it one place.")
            if source == target:
                raise InputError("source and target are the same mention. Name two.")
            label = labels.label(row.required("label"))
            listed.append((row, Relation(source.id, target.id, label, row.probability())))
    meant = set(labels.one_way(relation for _, relation in listed))
    relations: dict[tuple[Mention, Mention], Relation] = {}
    for row, relation in (entry for entry in listed if entry[1] in meant):
        source, target, label = mentions[relation.source], mentions[relation.target], relation.label
        if _order(source) > _order(target):
            source, target, label = target, source, mirrored(label)
        relation = Relation(source.id, target.id, label, relation.probability)
        above = relations.setdefault((source, target), relation).label
        # Words that fit no one mention are not scored, and may mean another in each row.
        if above != label and ((source.end and target.end) or not gold.text):
            raise InputError(
                f"{row.place}: this pair has another label above. From {source.id} to {target.id} "
                f"it is both {above} and {label}. Keep one."
            )
    return replace(
        gold,
        mentions=tuple(sorted(mentions.values(), key=_order)),
        relations=tuple(relations[k] for k in sorted(relations, key=lambda k: [*map(_order, k)])),
        marked=True,
        labelled_by=None,
        notes=(),
    )


def _order(mention: Mention) -> tuple[int, int, str]:
    return mention.start, mention.end, mention.id


def _mention(row: tables.Row, end: str, gold: Document, known: names.Mentions) -> Mention:
    id, listed = row.required(end), row[f"{end}_text"]
    offsets = [row[f"{end}_{part}"].removesuffix(".0") for part in ("start", "end")]
    if not any(offsets):
        if len(found := known.candidates(id) or known.candidates(listed)) == 1:
            return found[0]
        choices = " or ".join(mention.id for mention in found[:5])
        return Mention(id, 0, 0, f"{id} ({choices}?)" if found else listed)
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
