"""A named analysis of one run: tags, notes, corrected gold labels and saved slices.

Each change is one small transaction, and notes are only ever added or removed, so two browser
tabs cannot overwrite each other's work.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from subevent_core import limits
from subevent_core.analysis.slices import Slice
from subevent_core.analysis.store import Store
from subevent_core.errors import InputError
from subevent_core.formats.store.database import checked_name, now, unused

MAX_NOTE = 20_000


class Note(Struct, frozen=True):
    """On a pair, or with `pair` None, on the whole run."""

    id: int
    pair: int | None
    text: str
    written: str


class Annotations(Struct, frozen=True):
    """All that a session holds. Pairs are row numbers of its run.

    Attributes:
        view: The URL parameters of what was last on screen.
    """

    name: str = ""
    view: dict[str, str] = {}
    tags: dict[int, list[str]] = {}
    notes: list[Note] = []
    corrections: dict[int, str] = {}
    slices: dict[str, Slice] = {}

    def pairs(self) -> list[int]:
        """The pairs that have a tag, a note or a correction."""
        noted = {note.pair for note in self.notes if note.pair is not None}
        return sorted({*self.tags, *noted, *self.corrections})


@dataclass(frozen=True)
class Session:
    """A handle on a stored session. `run` is its run's id."""

    store: Store
    id: int
    name: str
    run: str

    @classmethod
    def all(cls, store: Store) -> list["Session"]:
        """The most recently changed first."""
        with store.transaction() as database:
            rows = database.execute("SELECT id, name, run FROM sessions ORDER BY changed DESC, -id")
            return [cls(store, *row) for row in rows]

    @classmethod
    def create(cls, store: Store, run: str, content: Annotations) -> "Session":
        """A session on a saved run. A name that is taken gets a number."""
        wanted, run = checked_name(content.name, "session"), store.find(run).id
        with store.transaction() as database:
            taken = {name for (name,) in database.execute("SELECT name FROM sessions")}
            name = unused(wanted, taken)
            (id,) = database.execute(
                "INSERT INTO sessions (name, run, view, changed) VALUES (?, ?, ?, ?) RETURNING id",
                (name, run, _json(content.view), now()),
            ).fetchone()
            inserts: dict[str, list[tuple[object, ...]]] = {
                _TAG: [(pair, tag) for pair, tags in content.tags.items() for tag in tags],
                _NOTE: [(note.pair, note.text, note.written) for note in content.notes],
                _CORRECT: list(content.corrections.items()),
                _SLICE: [(title, _json(part)) for title, part in content.slices.items()],
            }
            for statement, rows in inserts.items():
                database.executemany(statement, [(id, *row) for row in rows])
        return cls(store, id, name, run)

    def read(self) -> Annotations:
        """What the session holds now."""
        with self._open() as database:

            def rows(columns: str, table: str) -> sqlite3.Cursor:
                query = f"SELECT {columns} FROM {table} WHERE session = ? ORDER BY rowid"
                return database.execute(query, (self.id,))

            query = "SELECT name, view FROM sessions WHERE id = ?"
            name, view = database.execute(query, (self.id,)).fetchone()
            tags: dict[int, list[str]] = {}
            for pair, tag in rows("pair, tag", "tags"):
                tags.setdefault(pair, []).append(tag)
            return Annotations(
                name,
                msgspec.json.decode(view),
                tags,
                [Note(*row) for row in rows("id, pair, text, written", "notes")],
                dict(rows("pair, label", "corrections")),
                {n: msgspec.json.decode(s, type=Slice) for n, s in rows("name, slice", "slices")},
            )

    def tag_names(self) -> list[str]:
        """The tags in use, the oldest first."""
        with self._open() as database:
            query = "SELECT tag FROM tags WHERE session = ? GROUP BY tag ORDER BY min(rowid)"
            return [tag for (tag,) in database.execute(query, (self.id,))]

    def tag(self, pair: int, tag: str) -> None:
        self._change(_TAG, pair, checked_name(tag, "tag"))

    def untag(self, pair: int, tag: str) -> None:
        self._change("DELETE FROM tags WHERE session = ? AND pair = ? AND tag = ?", pair, tag)

    def add_note(self, pair: int | None, text: str) -> None:
        """A note that the pair has already, word for word, is not stored again."""
        if not text.strip():
            raise InputError("The note is empty. Write something first.")
        limits.check("The note", len(text), MAX_NOTE, "characters")
        self._change(_NEW_NOTE, pair, text, now())

    def delete_note(self, id: int) -> None:
        self._change("DELETE FROM notes WHERE session = ? AND id = ?", id)

    def correct(self, pair: int, label: str | None) -> None:
        """Mark a pair's gold label as wrong and give the right one. None takes that back."""
        if label is None:
            self._change("DELETE FROM corrections WHERE session = ? AND pair = ?", pair)
        else:
            self._change(_CORRECT, pair, label)

    def save_slice(self, name: str, part: Slice, *, overwrite: bool = True) -> None:
        name = checked_name(name, "slice")
        if not overwrite and self.read().slices.get(name, part) != part:
            raise InputError(
                f'There is a slice "{name}" already. Delete it or choose another name.'
            )
        self._change(_SLICE, name, _json(part))

    def delete_slice(self, name: str) -> None:
        self._change("DELETE FROM slices WHERE session = ? AND name = ?", name)

    def remember(self, view: dict[str, str]) -> None:
        self._change("UPDATE sessions SET view = ?2 WHERE id = ?1", _json(view))

    def rename(self, name: str) -> None:
        name = checked_name(name, "session")
        with self._open() as database:
            query = "UPDATE OR IGNORE sessions SET name = ? WHERE id = ?"
            if not database.execute(query, (name, self.id)).rowcount:
                raise InputError(f'There is a session "{name}" already. Choose another name.')

    def delete(self) -> None:
        self._change("DELETE FROM sessions WHERE id = ?")

    def _change(self, statement: str, *values: object) -> None:
        with self._open() as database:
            database.execute(statement, (self.id, *values))
            database.execute("UPDATE sessions SET changed = ? WHERE id = ?", (now(), self.id))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self.store.transaction() as database:
            if not database.execute("SELECT 1 FROM sessions WHERE id = ?", (self.id,)).fetchone():
                raise InputError(f'The session "{self.name}" was deleted. Choose or start another.')
            yield database


_TAG = "INSERT OR IGNORE INTO tags VALUES (?, ?, ?)"
_NOTE = "INSERT INTO notes (session, pair, text, written) VALUES (?, ?, ?, ?)"
_NEW_NOTE = (
    "INSERT INTO notes (session, pair, text, written) SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS"
    " (SELECT 1 FROM notes WHERE session = ?1 AND pair IS ?2 AND text = ?3)"
)
_CORRECT = "REPLACE INTO corrections VALUES (?, ?, ?)"
_SLICE = "REPLACE INTO slices VALUES (?, ?, ?)"


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
