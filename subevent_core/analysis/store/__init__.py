"""Saved runs and sessions: one SQLite database, and one file for each run."""

import hashlib
import os
from dataclasses import astuple, dataclass
from pathlib import Path

from subevent_core import paths
from subevent_core.analysis.run import Run
from subevent_core.analysis.store import archive
from subevent_core.errors import InputError
from subevent_core.formats.store.database import Database, checked_name, now

__all__ = ["SavedRun", "Store", "checked_name"]


@dataclass(frozen=True)
class SavedRun:
    """`id` is a hash of the run's content."""

    id: str
    name: str
    gold: str
    saved: str


class Store(Database):
    """The user's runs and sessions. Threads and processes may use one folder at the same time."""

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(folder)
        self.check("runs", "sessions", "tags", "notes", "corrections", "slices")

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
