"""Where a command's results go: standard output, a file that can be resumed, or a brat folder."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Protocol

import click

from subevent_core import paths
from subevent_core.cli.common.output import is_input, refuse_input
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import brat
from subevent_core.formats.io import encoding
from subevent_core.formats.io.output import ResumableFile, journal_of, locked
from subevent_core.formats.writers import WRITERS, Writer


def _brat_files(document: Document) -> str:
    return json.dumps({name: data.decode() for name, data in brat.write(document).items()})


@cache
def writer(format: str) -> Writer:
    """One of the file formats, brat, or a way to show a result."""
    if format in ("html", "svg"):
        from subevent_core.figures import picture

        page = Writer(picture.section, picture.HEADER, picture.FOOTER)
        return page if format == "html" else Writer(picture.hierarchy_svg)
    if format == "outline":
        from subevent_core.figures.text.outline import outline

        return Writer(outline)
    # brat's two files pass between processes as one text, like every other result.
    return Writer(_brat_files) if format == "brat" else WRITERS[format]


class Destination(Protocol):
    """Takes each document's text, under a key that stands for the input it came from."""

    done: Counter[str]

    def append(self, key: str, text: str) -> None: ...

    def finish(self, footer: str = "") -> None: ...


class DocumentRefusedError(InputError):
    """A destination does not take this document, but may take others."""


@contextmanager
def opened(
    path: Path | None,
    format: str,
    settings: Mapping[str, object],
    *,
    inputs: Sequence[str],
    overwrite: bool,
) -> Iterator[Destination]:
    """The destination for `--output`."""
    header = writer(format).header
    if path is None:
        yield _Stream(header, None)
    elif path.exists() and not (path.is_file() or path.is_dir()):
        yield _Stream(header, path)
    elif format == "brat":
        with locked(path):
            yield _BratFolder(path, inputs, overwrite)
    else:
        # An earlier run's output may lie among the inputs, and is not read with them.
        refuse_input(path, inputs, in_folders=not (path.is_file() and journal_of(path).exists()))
        header = writer(format).mark + header
        with locked(path), ResumableFile(path, settings, header, overwrite) as file:
            yield file


class _Stream:
    """Standard output, or a device or pipe."""

    def __init__(self, header: str, path: Path | None) -> None:
        self.done = Counter[str]()
        self._header, self._name = header, path or "standard output"
        self._file = click.open_file(str(path or "-"), "wb")

    def append(self, key: str, text: str) -> None:
        with paths.writing(self._name):
            self._file.write((self._header + text).encode(errors="replace"))
            self._file.flush()
        self._header = ""

    def finish(self, footer: str = "") -> None:
        self.append("", footer)


class _BratFolder:
    """A file that is there already is never replaced by a different one unasked."""

    def __init__(self, folder: Path, inputs: Sequence[str], overwrite: bool) -> None:
        if folder.is_file():
            raise InputError(f"{folder}: brat needs a folder, and this is a file. Name a folder.")
        self.done = Counter[str]()
        self._folder, self._inputs, self._overwrite = folder, inputs, overwrite
        self._written: set[str] = set()

    def append(self, key: str, text: str) -> None:
        files = {self._folder / name: part.encode() for name, part in json.loads(text).items()}
        for path, data in files.items():
            with encoding.located(str(path)):
                differs = path.exists() and path.read_bytes() != data
            if path.name.lower() in self._written:
                raise DocumentRefusedError(f"{path}: two documents have this id. Rename one.")
            if differs and is_input(path, self._inputs):
                raise DocumentRefusedError(f"{path}: this is an input. Choose another --output.")
            if differs and not self._overwrite:
                raise DocumentRefusedError(f"{path}: a different file is there. Add --overwrite.")
        for path, data in files.items():
            self._write(path, data)

    def finish(self, footer: str = "") -> None:
        if not (path := self._folder / "annotation.conf").exists():
            self._write(path, brat.CONFIGURATION.encode())

    def _write(self, path: Path, data: bytes) -> None:
        with paths.replacing(path) as temporary:
            temporary.write_bytes(data)
        self._written.add(path.name.lower())
