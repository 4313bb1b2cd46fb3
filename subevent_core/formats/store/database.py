"""The database's tables, their migrations, and transactions on them."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from subevent_core import paths
from subevent_core.errors import InputError

MAX_NAME = 200
_APPLICATION = int.from_bytes(b"SubL")
_OWNER = "session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE"
#: What each version of the schema creates, from version 1 on. A released step never changes.
_STEPS = (
    (
        "TABLE runs (id TEXT NOT NULL, name TEXT NOT NULL, gold TEXT NOT NULL,"
        " saved TEXT NOT NULL, PRIMARY KEY (id, name))",
        "TABLE sessions (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,"
        " run TEXT NOT NULL, view TEXT NOT NULL DEFAULT '{}', changed TEXT NOT NULL)",
        f"TABLE tags ({_OWNER}, pair INTEGER NOT NULL, tag TEXT NOT NULL,"
        " UNIQUE (session, pair, tag))",
        f"TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, {_OWNER}, pair INTEGER,"
        " text TEXT NOT NULL, written TEXT NOT NULL)",
        f"TABLE corrections ({_OWNER}, pair INTEGER NOT NULL, label TEXT NOT NULL,"
        " UNIQUE (session, pair))",
        f"TABLE slices ({_OWNER}, name TEXT NOT NULL, slice TEXT NOT NULL, UNIQUE (session, name))",
    ),
    (
        "TABLE collections (name TEXT PRIMARY KEY, changed TEXT NOT NULL)",
        "TABLE documents (key INTEGER PRIMARY KEY AUTOINCREMENT, collection TEXT NOT NULL"
        " REFERENCES collections ON DELETE CASCADE ON UPDATE CASCADE, id TEXT NOT NULL,"
        " opening TEXT NOT NULL, digest TEXT NOT NULL, status TEXT NOT NULL, changed TEXT NOT NULL,"
        " doubt REAL, judge TEXT, UNIQUE (collection, id))",
        "INDEX digests ON documents (digest)",
        # A document's newest version is the one in use. The others are there to undo to.
        "TABLE versions (version INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL"
        " REFERENCES documents ON DELETE CASCADE, work BLOB NOT NULL, result BLOB)",
        "INDEX history ON versions (document)",
    ),
)
SCHEMA_VERSION = len(_STEPS)


class Database:
    """Threads and processes may use one folder at the same time."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or paths.home() / "analysis"
        self.path = self.folder / "sessions.sqlite3"

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, one at a time, and on the disk once the block has ended."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA foreign_keys = ON")
                database.execute("BEGIN IMMEDIATE")
                self._migrate(database)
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

    def check(self, *tables: str) -> None:
        """Refuse a database in which one of these tables is damaged."""
        with self.transaction() as database:
            for table in tables:
                _check(database, f"PRAGMA quick_check({table})")

    def _migrate(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        (application,) = database.execute("PRAGMA application_id").fetchone()
        if not version and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.execute(f"PRAGMA application_id = {_APPLICATION}")
        elif application != _APPLICATION:
            raise sqlite3.DatabaseError("it is another program's database")
        elif version > SCHEMA_VERSION:
            raise newer(str(self.path), version, SCHEMA_VERSION)
        if version < SCHEMA_VERSION:
            _check(database, "PRAGMA quick_check")
            for step in _STEPS[version:]:
                for statement in step:
                    database.execute(f"CREATE {statement}")
            database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def newer(name: str, version: int, known: int) -> InputError:
    """The error for a file from a later release."""
    return InputError(
        f"{name} has format {version}, and this release reads up to {known}. It was left as it "
        "is. Upgrade Subevent Lens."
    )


def checked_name(name: str, kind: str) -> str:
    """A name without spaces around it, which is neither empty nor too long."""
    if not 0 < len(name := name.strip()) <= MAX_NAME:
        raise InputError(f"Give the {kind} a name of 1 to {MAX_NAME} characters.")
    return name


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, with a number if it is taken."""
    names = (name if n == 1 else f"{name[: MAX_NAME - 10]} ({n})" for n in count(1))
    return next(name for name in names if name not in taken)


def now(timespec: str = "seconds") -> str:
    """The local time, with its offset."""
    return datetime.now().astimezone().isoformat(timespec=timespec)


def _check(database: sqlite3.Connection, pragma: str) -> None:
    if database.execute(pragma).fetchone() != ("ok",):
        raise sqlite3.DatabaseError("its check failed")
