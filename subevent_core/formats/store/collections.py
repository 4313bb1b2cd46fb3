"""Named collections of documents. Each change is one transaction, and can be undone."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import msgspec

from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats.store.database import Database, checked_name, now, unused
from subevent_core.formats.store.work import CORRECTED, NEW, REVIEWED, Work, digest

#: As a corpus, a collection is `collection:NAME`, or that with one of `PARTS` after a colon.
CORPUS = "collection"
PARTS = {"": (CORRECTED, REVIEWED), "reviewed": (REVIEWED,), "all": (NEW, CORRECTED, REVIEWED)}
UNDO_STEPS = 100
_OPENING = 120
_NEWEST = "version = (SELECT max(version) FROM versions WHERE document = key)"


@dataclass(frozen=True)
class Row:
    """A document in a list.

    Attributes:
        doubt: How unsure the model `judge` is of it, once that has been asked.
    """

    id: str
    opening: str
    status: str
    changed: str
    doubt: float | None
    judge: str | None


@dataclass(frozen=True)
class Stored:
    """One version of a document.

    Attributes:
        result: The corrections with what a model added to them when they were last shown.
        earlier: What an undo goes back to.
    """

    collection: "Collection"
    key: int
    version: int
    work: Work
    result: Document
    earlier: Work | None


@dataclass(frozen=True)
class Collection:
    """A handle on the collection of this name, which the first document creates."""

    name: str
    database: Database = field(default_factory=Database, compare=False)

    @classmethod
    def all(cls, database: Database | None = None) -> list["Collection"]:
        """The most recently changed first."""
        if not (database := database or Database()).path.exists():
            return []
        with database.transaction() as tables:
            rows = tables.execute("SELECT name FROM collections ORDER BY changed DESC")
            return [cls(name, database) for (name,) in rows]

    @classmethod
    def holding(cls, document: Document) -> Stored | None:
        """The most recently changed copy of this text and its given mentions in any collection."""
        if not (database := Database()).path.exists():
            return None
        with database.transaction() as tables:
            query = "SELECT collection, id FROM documents WHERE digest = ? ORDER BY changed DESC"
            for name, id in tables.execute(query, (digest(document),)).fetchmany(1):
                return cls(name, database)._get(tables, id)
        return None

    @classmethod
    def of_source(cls, source: str | None) -> "Collection | None":
        """The collection that a corpus's name stands for, if it stands for one."""
        corpus, _, rest = (source or "").partition(":")
        return cls(rest.partition(":")[0]) if corpus == CORPUS else None

    def source(self, part: str = "") -> str:
        """Its name as a corpus."""
        return f"{CORPUS}:{self.name}" + f":{part}" * bool(part)

    def create(self) -> None:
        """Make it, empty, unless it is there."""
        self.add(())

    def add(self, documents: Iterable[tuple[Work, Document]]) -> list[str]:
        """Store these with their results, and return their ids. An id that is taken gets a number.

        A text that is here already with the same given mentions is left out.
        """
        added, documents = [], list(documents)
        with self.database.transaction() as tables:
            tables.execute("INSERT OR IGNORE INTO collections VALUES (?, '')", (_named(self.name),))
            query = "SELECT id, digest FROM documents WHERE collection = ?"
            ids = dict(tables.execute(query, (self.name,)))
            digests = set(ids.values())
            for work, result in documents:
                if (own := digest(work.document)) in digests:
                    continue
                id = unused(work.document.id, ids)
                (key,) = tables.execute(
                    "INSERT INTO documents VALUES (NULL, ?, ?, '', '', '', '', NULL, NULL)"
                    " RETURNING key",
                    (self.name, id),
                ).fetchone()
                self._write(tables, key, work, result)
                ids[id] = own
                digests.add(own)
                added.append(id)
            self._touch(tables)
        return added

    def rows(self) -> list[Row]:
        """Every document, in the order in which they came."""
        query = "SELECT id, opening, status, changed, doubt, judge FROM documents"
        with self._open() as tables:
            found = tables.execute(f"{query} WHERE collection = ? ORDER BY key", (self.name,))
            return [Row(*row) for row in found]

    def get(self, id: str) -> Stored:
        """The newest version of a document."""
        with self._open() as tables:
            return self._get(tables, id)

    def documents(self, part: str = "") -> list[Document]:
        """The results of the documents that one of `PARTS` names."""
        if part not in PARTS:
            raise InputError(f'{self.source(part)}: "{part}" is unknown. Use reviewed or all.')
        query = f"SELECT id, status, result FROM documents JOIN versions ON {_NEWEST}"
        with self._open() as tables:
            rows = tables.execute(f"{query} WHERE collection = ? ORDER BY key", (self.name,))
            return [_document(result, id) for id, status, result in rows if status in PARTS[part]]

    def change(self, stored: Stored, work: Work, result: Document) -> None:
        """Store the next version, unless `stored` is no longer the newest."""
        with self._after(stored) as tables:
            self._write(tables, stored.key, work, result)

    def undo(self, stored: Stored, result: Document) -> None:
        """Go back to `stored.earlier`, which has this result."""
        if stored.earlier is None:
            raise InputError("There is nothing to undo.")
        with self._after(stored) as tables:
            tables.execute(
                "DELETE FROM versions WHERE version IN"
                " (SELECT version FROM versions WHERE document = ? ORDER BY -version LIMIT 2)",
                (stored.key,),
            )
            self._write(tables, stored.key, stored.earlier, result)

    def refresh(self, stored: Stored, result: Document) -> None:
        """Keep what another model makes of the same corrections."""
        with self._open() as tables:
            query = "UPDATE versions SET result = ? WHERE version = ? AND result IS NOT NULL"
            tables.execute(query, (msgspec.json.encode(result), stored.version))

    def rate(self, id: str, doubt: float, judge: str) -> None:
        """Keep how unsure a model is of a document."""
        with self._open() as tables:
            query = "UPDATE documents SET doubt = ?, judge = ? WHERE collection = ? AND id = ?"
            tables.execute(query, (doubt, judge, self.name, id))

    def remove(self, ids: Iterable[str]) -> None:
        """Delete these documents for good."""
        with self._open() as tables:
            query = "DELETE FROM documents WHERE collection = ? AND id = ?"
            tables.executemany(query, ((self.name, id) for id in ids))

    def rename(self, name: str) -> "Collection":
        with self._open() as tables:
            query = "UPDATE OR IGNORE collections SET name = ? WHERE name = ?"
            if not tables.execute(query, (_named(name), self.name)).rowcount:
                raise InputError(f'There is a collection "{name}" already. Choose another name.')
        return Collection(name, self.database)

    def delete(self) -> None:
        with self._open() as tables:
            tables.execute("DELETE FROM collections WHERE name = ?", (self.name,))

    def _get(self, tables: sqlite3.Connection, id: str) -> Stored:
        rows = tables.execute(
            "SELECT key, version, work, result FROM documents JOIN versions ON document = key"
            " WHERE collection = ? AND id = ? ORDER BY version DESC LIMIT 2",
            (self.name, id),
        ).fetchall()
        if not rows:
            raise InputError(f'The collection "{self.name}" has no document "{id}". Open another.')
        key, version, _, result = rows[0]
        work, *earlier = (_work(row[2], id) for row in rows)
        return Stored(self, key, version, work, _document(result, id), next(iter(earlier), None))

    def _write(self, tables: sqlite3.Connection, key: int, work: Work, result: Document) -> None:
        tables.execute(
            "UPDATE versions SET result = NULL WHERE document = ? AND result NOT NULL", (key,)
        )
        content = map(msgspec.json.encode, (work, result))
        tables.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?)", (key, *content))
        tables.execute(
            "DELETE FROM versions WHERE version IN (SELECT version FROM versions"
            " WHERE document = ? ORDER BY -version LIMIT -1 OFFSET ?)",
            (key, UNDO_STEPS + 1),
        )
        opening = " ".join(work.document.text[:_OPENING].split())
        tables.execute(
            "UPDATE documents SET opening = ?, digest = ?, status = ?, changed = ? WHERE key = ?",
            (opening, digest(work.document), work.status, now("microseconds"), key),
        )

    def _touch(self, tables: sqlite3.Connection) -> None:
        query = "UPDATE collections SET changed = ? WHERE name = ?"
        tables.execute(query, (now("microseconds"), self.name))

    @contextmanager
    def _after(self, stored: Stored) -> Iterator[sqlite3.Connection]:
        with self._open() as tables:
            query = "SELECT max(version) FROM versions WHERE document = ?"
            if tables.execute(query, (stored.key,)).fetchone() != (stored.version,):
                raise InputError(
                    "That was not saved, because the document had just changed, perhaps in "
                    "another tab. Look at it as it is now, and try again."
                )
            yield tables
            self._touch(tables)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self.database.transaction() as tables:
            names = [name for (name,) in tables.execute("SELECT name FROM collections")]
            if self.name not in names:
                known = ", ".join(names) or "none"
                raise InputError(f'collection "{self.name}" was not found. Collections: {known}.')
            yield tables


def load(source: str) -> list[Document]:
    """The documents of `collection:NAME`, `collection:NAME:reviewed` or `collection:NAME:all`."""
    name, _, part = source.partition(":")[2].partition(":")
    if not (documents := Collection(name).documents(part)):
        kind = {"": "corrected ", "reviewed": "reviewed "}.get(part, "")
        raise InputError(f"{source} has no {kind}documents yet. See the Collections page.")
    return documents


def sources() -> list[str]:
    """Each collection that has corrections, and its reviewed part where that is less."""
    found = []
    for collection in Collection.all():
        statuses = {row.status for row in collection.rows()} - {NEW}
        found += [collection.source(part) for part in ("", "reviewed")[: len(statuses)]]
    return found


def _named(name: str) -> str:
    if checked_name(name, "collection") != name or ":" in name or not name.isprintable():
        raise InputError("Give the collection a name without colons, or spaces at its ends.")
    return name


def _document(content: bytes, id: str) -> Document:
    return replace(msgspec.json.decode(content, type=Document), id=id)


def _work(content: bytes, id: str) -> Work:
    work = msgspec.json.decode(content, type=Work)
    return msgspec.structs.replace(work, document=replace(work.document, id=id))
