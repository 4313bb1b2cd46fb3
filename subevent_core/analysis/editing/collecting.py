"""Put documents in a collection, choose which to correct next, and write them out."""

import io
import zipfile
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from subevent_core.analysis.editing import Editor, begun
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import brat, writers
from subevent_core.formats.store.collections import Collection, Row, Stored
from subevent_core.formats.store.work import REVIEWED, Work

if TYPE_CHECKING:
    from subevent_core.lens import Lens

#: The formats of an export, with the suffix of each one's file.
FORMATS = {"json": "jsonl", "csv": "csv", "graphml": "graphml", "maven": "jsonl", "brat": "zip"}


def add(collection: Collection, documents: Iterable[Document]) -> list[str]:
    """Add the documents that are not there yet. Those with gold relations count as reviewed."""

    def entry(document: Document) -> tuple[Work, Document]:
        work = begun(document)
        if document.relations and all(r.probability is None for r in document.relations):
            return Editor(work, document).review(), document
        return work, work.document

    return collection.add(map(entry, documents))


def save(collection: Collection, before: Work, editor: Editor) -> Stored:
    """Store a document with its first correction, which can be undone like any other."""
    for id in collection.add([(before, before.document)]):
        collection.change(collection.get(id), editor.work, editor.to_store())
        return collection.get(id)
    raise InputError(f'That was not saved, because "{collection.name}" has this text already.')


def doubt(lens: "Lens", document: Document) -> float:
    """How many of its pairs the model itself expects to have wrong, for each mention."""
    scores = lens.scores(document)
    return float((1 - scores.probabilities.max(1)).sum()) / max(len(scores.document.mentions), 1)


def unrated(collection: Collection, model: str) -> list[Row]:
    """The documents that are not reviewed, and that this model has not been asked about."""
    return [row for row in collection.rows() if row.status != REVIEWED and row.judge != model]


def rate(
    collection: Collection,
    lens: "Lens",
    *,
    most: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Store the model's doubt of the unrated documents, each as soon as it is known."""
    waiting = unrated(collection, lens.model)[:most]
    for done, row in enumerate(waiting):
        if progress:
            progress(done, len(waiting))
        try:
            found = doubt(lens, collection.get(row.id).work.document)
        except InputError:  # Such as an empty text. Opening it shows the reason.
            found = 0.0
        collection.rate(row.id, found, lens.model)


def least_sure(collection: Collection, model: str, *, but: str | None = None) -> str | None:
    """The id of the rated document, not yet reviewed, that the model is least sure of."""
    rows = (r for r in collection.rows() if r.status != REVIEWED and r.judge == model)
    best = max((row for row in rows if row.id != but), key=lambda row: row.doubt or 0, default=None)
    return best.id if best else None


def exported(documents: Iterable[Document], format: str) -> bytes:
    """One file in one of `FORMATS`. brat's files come in a zip archive."""
    if format != "brat":
        content = "".join(writers.write(documents, format))
        return (writers.WRITERS[format].mark + content).encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotation.conf", brat.CONFIGURATION)
        for document in documents:
            for name, data in brat.write(document).items():
                archive.writestr(name, data)
    return buffer.getvalue()
