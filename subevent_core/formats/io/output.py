"""Output that survives a kill: results are appended to a file, and a journal beside it says which.

The journal's first line holds the settings. Each further line describes one piece of the file, and
is written before that piece, so every byte of the file is accounted for whenever the run ends.
"""

import hashlib
import json
import os
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from subevent_core import paths
from subevent_core.errors import InputError
from subevent_core.formats.io import encoding

FORMAT = 1
_HEADER, _FOOTER = "header", "footer"
#: So many first bytes of a piece are kept, to know it when it was cut short.
_START = 48


class BusyError(InputError):
    """Another run is writing to the same place."""


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a file that plainly cannot be written."""
    with paths.writing(path):
        nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file.")
    if nearest != path and not nearest.is_dir():
        raise InputError(f"{path}: {nearest.name} is not a folder. Choose another --output.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{path}: this place is read-only. Choose another --output.")


def journal_of(path: Path) -> Path:
    """The hidden file that says which results a run has left in `path`."""
    return path.with_name(f".{path.name}.journal")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep this user's other runs from writing `path`. The lock ends with its process."""
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]
    lock = FileLock(paths.home() / "locks" / name, blocking=False, thread_local=False)
    with paths.writing(f"{paths.home()} (SUBEVENT_HOME)"):
        try:
            lock.acquire()
        except Timeout:
            raise BusyError(f"{path}: another run is writing this. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # Every write is flushed, so this can only repeat an earlier error.
        file.close()


class ResumableFile(ExitStack):
    """A file of results. Nothing on disk changes before the first `append` or `finish`.

    Attributes:
        done: The keys of the results that an earlier run with these settings left in the file.
    """

    def __init__(
        self, path: Path, settings: Mapping[str, object], header: str = "", overwrite: bool = False
    ) -> None:
        super().__init__()
        self.path, self.done = path, Counter[str]()
        check_writable(path)
        self._journal = journal_of(path)
        self._settings, self._header = dict(settings), header
        self._sizes = 0, 0
        self._files: tuple[IO[bytes], IO[bytes]] | None = None
        with encoding.located(str(path)):
            if not overwrite and path.exists() and path.stat().st_size:
                self._recover()

    def append(self, key: str, text: str) -> None:
        """Add one result."""
        data = text.encode(errors="replace")
        with paths.writing(self.path):
            journal, file = self._files or self._open()
            journal.write(f"{key} {len(data)} {zlib.crc32(data)} {data[:_START].hex()}\n".encode())
            journal.flush()
            file.write(data)
            file.flush()

    def finish(self, footer: str = "") -> None:
        """End the file. A later run may still add to it."""
        self.append(_FOOTER, footer)

    @staticmethod
    def refusal(reason: str) -> InputError:
        """Why an existing file is left as it is."""
        return InputError(f"{reason}. Name another file, or add --overwrite to replace it.")

    def _open(self) -> tuple[IO[bytes], IO[bytes]]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        file, journal = map(self._opened, (self.path, self._journal))
        file.truncate(self._sizes[1])
        journal.truncate(self._sizes[0])
        self._files = journal, file
        if not self._sizes[0]:
            first = {"format": FORMAT, "settings": self._settings}
            journal.write(json.dumps(first).encode() + b"\n")
        if not self._sizes[1]:
            self.append(_HEADER, self._header)
        return self._files

    def _opened(self, path: Path) -> IO[bytes]:
        file = path.open("ab")
        self.callback(_close, file)
        return file

    def _recover(self) -> None:
        if not self._journal.is_file():
            raise self.refusal("the file exists, and is not from a run that can be resumed")
        with self._journal.open("rb") as journal, self.path.open("rb") as file:
            try:
                self._check_settings(json.loads(journal.readline()))
                self._sizes = journal.tell(), 0
                while (line := journal.readline()).endswith(b"\n"):
                    key, size, checksum, start = line.decode()[:-1].split(" ")
                    data = file.read(int(size))
                    if len(data) < int(size) and start.startswith(data[:_START].hex()):
                        break
                    if zlib.crc32(data) != int(checksum):
                        raise self.refusal("the file was changed after it was written")
                    if key != _FOOTER:
                        self._sizes = journal.tell(), file.tell()
                    if key not in (_HEADER, _FOOTER):
                        self.done[key] += 1
            except InputError:
                raise
            except (ValueError, KeyError, TypeError):
                raise self.refusal(f"its journal {self._journal.name} is damaged") from None
            if file.read(1):
                raise self.refusal("the file was added to after it was written")

    def _check_settings(self, first: dict[str, Any]) -> None:
        if first["format"] != FORMAT:
            raise self.refusal("the file is from a newer version")
        if (then := dict(first["settings"])) != self._settings:
            now = self._settings
            changed = ", ".join(key for key in now | then if then.get(key) != now.get(key))
            raise self.refusal(f"the file was written with other settings ({changed})")
