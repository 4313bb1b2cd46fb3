"""Saved runs and sessions: one SQLite database, and one file for each run."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from datetime import datetime
from pathlib import Path

from subevent_core import paths
from subevent_core.analysis.run import Run
from subevent_core.analysis.store import archive
from subevent_core.errors import InputError

SCHEMA_VERSION = 1
MAX_NAME = 200
_APPLICATION = int.from_bytes(b"SubL")
_OWNER = "session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE"
_TABLES = (
    "runs (id TEXT NOT NULL, name TEXT NOT NULL, gold TEXT NOT NULL, saved TEXT NOT NULL,"
    " PRIMARY KEY (id, name))",
    "sessions (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,"
    " run TEXT NOT NULL, view TEXT NOT NULL DEFAULT '{}', changed TEXT NOT NULL)",
    f"tags ({_OWNER}, pair INTEGER NOT NULL, tag TEXT NOT NULL, UNIQUE (session, pair, tag))",
    f"notes (id INTEGER PRIMARY KEY AUTOINCREMENT, {_OWNER}, pair INTEGER, text TEXT NOT NULL,"
    " written TEXT NOT NULL)",
    f"corrections ({_OWNER}, pair INTEGER NOT NULL, label TEXT NOT NULL, UNIQUE (session, pair))",
    f"slices ({_OWNER}, name TEXT NOT NULL, slice TEXT NOT NULL, UNIQUE (session, name))",
)


@dataclass(frozen=True)
class SavedRun:
    """`id` is a hash of the run's content."""

    id: str
    name: str
    gold: str
    saved: str


class Store:
    """The user's runs and sessions. Threads and processes may use one folder at the same time."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or paths.home() / "analysis"
        self.path = self.folder / "sessions.sqlite3"
        with self.transaction() as database:
            if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("its check failed")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, one at a time, and on the disk once the block has ended."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA foreign_keys = ON")
                database.execute("BEGIN IMMEDIATE")
                self._prepare(database)
                yield database
                database.execute("COMMIT")
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(
                f"{self.path} could not be used ({error}). Nothing was changed. Check the "
                "folder's permissions and the free disk space, or set SUBEVENT_HOME."
            ) from error
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} is damaged ({error}). It was left as it is. Restore it from a "
                "backup, or move it away to start afresh."
            ) from error

    def save(self, run: Run, name: str) -> SavedRun:
        """Keep a run. An earlier run of this name stays, with its sessions, under its id."""
        name = checked_name(name, "run")
        if not len(run):
            raise InputError(f"{run.about.gold}: there are no pairs of mentions to save.")
        content = archive.pack(run)
        saved = SavedRun(hashlib.sha256(content).hexdigest()[:12], name, run.about.gold, now())
        with self.transaction() as database:
            with paths.replacing(self.file(saved.id)) as temporary, temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            database.execute("REPLACE INTO runs VALUES (?, ?, ?, ?)", astuple(saved))
        return saved

    def runs(self) -> list[SavedRun]:
        """The newest first."""
        with self.transaction() as database:
            rows = database.execute("SELECT id, name, gold, saved FROM runs ORDER BY rowid DESC")
            return [SavedRun(*row) for row in rows]

    def find(self, name: str) -> SavedRun:
        """The newest run with this name or id."""
        runs = self.runs()
        for saved in runs:
            if name in (saved.name, saved.id):
                return saved
        known = ", ".join(dict.fromkeys(saved.name for saved in runs)) or "none"
        raise InputError(
            f'run "{name}" was not found. Saved runs: {known}. '
            "Make one with `subevent evaluate GOLD --save NAME`."
        )

    def load(self, name: str) -> Run:
        """The newest run with this name or id."""
        file = self.file(self.find(name).id)
        if not file.is_file():
            raise InputError(f'{file} is missing. Evaluate "{name}" again, or import its session.')
        with archive.opened(file.read_bytes(), str(file)) as content:
            return archive.unpack(content)

    def delete(self, id: str) -> None:
        """Remove a run that no session uses."""
        saved = self.find(id)
        with self.transaction() as database:
            for (name,) in database.execute("SELECT name FROM sessions WHERE run = ?", (saved.id,)):
                raise InputError(f'The session "{name}" uses this run. Delete the session first.')
            database.execute("DELETE FROM runs WHERE id = ?", (saved.id,))
        self.file(saved.id).unlink(missing_ok=True)

    def file(self, id: str) -> Path:
        """Where the run with this id lies."""
        return self.folder / "runs" / f"{id}.zip"

    def _prepare(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        (application,) = database.execute("PRAGMA application_id").fetchone()
        if not version and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            for table in _TABLES:
                database.execute(f"CREATE TABLE {table}")
            database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            database.execute(f"PRAGMA application_id = {_APPLICATION}")
        elif application != _APPLICATION:
            raise sqlite3.DatabaseError("it is another program's database")
        elif version > SCHEMA_VERSION:
            raise archive.newer(str(self.path), version, SCHEMA_VERSION)


def checked_name(name: str, kind: str) -> str:
    """A name without spaces around it, which is neither empty nor too long."""
    if not 0 < len(name := name.strip()) <= MAX_NAME:
        raise InputError(f"Give the {kind} a name of 1 to {MAX_NAME} characters.")
    return name


def now() -> str:
    """The local time, with its offset."""
    return datetime.now().astimezone().isoformat(timespec="seconds")
