"""What a command is given: files, folders, named corpora, and `-` for standard input."""

import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import corpora, files
from subevent_core.formats.io import folders


@contextmanager
def opened(
    sources: Sequence[str], stdin: IO[bytes], *, without: Collection[Path] = ()
) -> Iterator[Callable[[], Iterator[files.Entry]]]:
    """A function that streams the entries of `sources`, as often as it is called.

    Standard input and pipes are first copied to a temporary file.

    Args:
        without: Resolved paths to leave out of folders, such as the command's own output.
    """
    if sources.count("-") > 1:
        raise InputError("-: standard input can be read once. Name it once.")
    for source in sources:
        if source != "-":
            corpora.check(source)
    with TemporaryDirectory() as folder:
        copies = {}
        for number, source in enumerate(sources):
            if source == "-" or Path(source).is_fifo():
                copies[number] = Path(folder, str(number))
                stream = stdin if source == "-" else Path(source).open("rb")  # noqa: SIM115
                with copies[number].open("wb") as copy:
                    shutil.copyfileobj(stream, copy)

        def entries() -> Iterator[files.Entry]:
            for number, source in enumerate(sources):
                if number in copies:
                    name = "standard input" if source == "-" else source
                    yield from files.scan_file(copies[number], name=name, id="stdin")
                elif corpora.is_named(source):
                    yield from (
                        files.Entry(source, partial(_same, d)) for d in corpora.load(source)
                    )
                else:
                    yield from files.scan(source, without=without)

        yield entries


def reads(source: str, file: Path, in_folders: bool = True) -> bool:
    """Whether `file` is `source` under any name, is brat's other half of it, or lies inside it."""
    given = paths.corpora() / source.partition(":")[0] if corpora.is_named(source) else Path(source)
    with suppress(OSError):
        if source == "-":
            return os.path.samestat(os.fstat(0), file.stat())
        if given.is_dir():
            places = {*file.resolve().parents, *(file.parent.resolve() / file.name).parents}
            return in_folders and any(map(given.samefile, places))
        brat = given.suffix.lower() in (".txt", ".ann")
        halves = [folders.beside(given, suffix) for suffix in (".txt", ".ann") if brat]
        return any(path and path.exists() and path.samefile(file) for path in (given, *halves))
    return False


def _same(document: Document) -> Document:
    return document
