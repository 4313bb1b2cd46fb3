"""Keys that change whenever a run's result could: with its settings, data, models or our code.

Settings name their data and models. A key stands for what those names hold, not for the names.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from subevent_core import paths
from subevent_core.encoder import hub
from subevent_core.errors import InputError
from subevent_core.formats import corpora
from subevent_core.formats.io import folders
from subevent_core.formats.store import collections

#: The settings that name nothing which a run reads.
_NOT_READ = ("task", "name", "id", "title", "method", "output", "results")
#: What a run leaves beside its model while it is under way.
_WORKING_FILES = ("checkpoint-", "scores-")
#: Our own files that cannot change what is learned or scored.
_ASIDE = {"analysis", "cli", "figures", "ui", "project", "results", "__pycache__"}


def of_settings(*settings: object) -> str:
    """A short key for these settings alone, wherever their output goes."""
    plain = [msgspec.to_builtins(part) for part in settings]
    return _key([p | {"output": ""} if isinstance(p, dict) else p for p in plain])[:16]


class Contents:
    """What names held when they were first asked for, so that a later edit is seen as a change."""

    def __init__(self) -> None:
        self._known: dict[str, list[str]] = {}

    def note(self, *settings: object) -> list[object]:
        """Look at our code, and at the files, corpora and models that these settings name."""
        names = sorted(set(_values(msgspec.to_builtins(settings))))
        for name in names:
            if name not in self._known:
                self._known[name] = [*map(_digest, _places(name)), *_collected(name)]
        return [_code(), *(self._known[name] for name in names)]

    def key(self, recipe: Any, *more: object) -> str:
        """A key for all that `note` sees, and for the commit of each encoder from the hub."""
        encoders = getattr(getattr(recipe, "model", None), "encoders", ())
        commits = [folder and folder.name for folder in map(hub.on_disk, encoders)]
        return _key([commits, self.note(recipe, *more)])


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from filter(None, {value, *value.split(",")})
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key == "encoders":
                yield from inner
            if key not in _NOT_READ:
                yield from _values(inner)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _values(inner)


def _collected(name: str) -> Iterator[str]:
    """A key over the documents of a collection, which lie in no file of their own."""
    if collections.Collection.of_source(name):
        with suppress(InputError):  # Reading it for training will say what is wrong.
            yield _key(msgspec.to_builtins(collections.load(name)))


def _places(name: str) -> Iterator[Path]:
    with suppress(OSError):
        if corpora.is_named(name):
            yield paths.corpora() / name.partition(":")[0]
        elif (path := Path(name).expanduser()).exists():
            yield path
        if Path(name).name == name and (path := paths.home() / "models" / name).is_dir():
            yield path


@cache
def _code() -> str:
    """The package with its shipped models and bundled corpora."""
    return _key([_digest(folder, _ASIDE) for folder in (paths.PACKAGE, *_bundled())])


def _bundled() -> list[Path]:
    return sorted(path for path in (paths.PROJECT / "train").iterdir() if path.is_dir())


def _digest(place: Path, aside: Iterable[str] = ()) -> str:
    """One key over the contents of a file with brat's other half, or of a folder."""
    if place.is_dir():
        root, files = place, list(folders.listing(place))
    else:
        root, files = place.parent, [place, place.with_suffix(".ann"), place.with_suffix(".txt")]
    found = []
    for file in files:
        parts = file.relative_to(root).parts
        working = file.name.startswith(_WORKING_FILES) and file.suffix in (".safetensors", ".json")
        if file.is_file() and not working and set(parts).isdisjoint(aside):
            with file.open("rb") as content:
                found.append((parts, hashlib.file_digest(content, "sha256").hexdigest()))
    return _key(found)


def _key(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
