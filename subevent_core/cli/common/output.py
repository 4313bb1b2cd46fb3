"""What `--output` may replace, which format its name asks for, and writing a whole result there.

One rule holds for every command: an input is never replaced, and another file only with
`--overwrite`.
"""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import click

from subevent_core import paths
from subevent_core.errors import InputError
from subevent_core.formats.io.output import check_writable

#: The formats that a suffix can stand for. No command writes those of the suffixes that have none.
_SUFFIXES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), ("json", "corpus")),
    **dict.fromkeys((".html", ".htm"), ("html",)),
    **{f".{name}": (name,) for name in ("csv", "graphml", "svg", "conllu")},
    ".zip": ("session",),
    **dict.fromkeys(".ann .docx .gz .jpeg .jpg .md .parquet .pdf .png".split(), ()),
    **dict.fromkeys(".tex .tsv .tsvx .xls .xlsx .xml .yaml".split(), ()),
}


def format_for(path: Path | None, formats: Sequence[str]) -> str:
    """The one of a command's `formats` that the name of `path` asks for, or else the first."""
    suffix = path.suffix.lower() if path else ""
    if suffix == ".txt" and "table" in formats:
        return "table"
    for name in _SUFFIXES.get(suffix, formats):
        if name in formats:
            return name
    known = dict.fromkeys(next((s for s in _SUFFIXES if f in _SUFFIXES[s]), "") for f in formats)
    raise InputError(
        f"{path}: this command writes no {suffix} file. Use {', '.join(filter(None, known))}."
    )


def is_input(path: Path, inputs: Iterable[str], *, in_folders: bool = True) -> bool:
    """Whether a command that is given the files, folders and corpora `inputs` reads `path`."""
    from subevent_core.formats.corpora import sources

    return path.is_file() and any(sources.reads(name, path, in_folders) for name in inputs)


def refuse_input(path: Path, inputs: Iterable[str], *, in_folders: bool = True) -> None:
    """Raise if writing `path` would destroy an input, or the store that any command may read."""
    from subevent_core.formats.store.database import Database

    if path.resolve().is_relative_to(Database().folder.resolve()) and path.exists():
        raise InputError(f"{path}: this holds your saved work. Choose another --output.")
    if is_input(path, inputs, in_folders=in_folders):
        raise InputError(f"{path}: this is the input file. Choose another --output.")


class Output:
    """Standard output, or a file that is written whole.

    Make it before the long work, since it refuses at once what it will not be able to write.
    """

    def __init__(self, path: Path | None, *, inputs: Collection[str], overwrite: bool) -> None:
        self.path = None if path == Path("-") else path
        self._inputs, self._overwrite = inputs, overwrite
        self._check()

    def write(self, content: bytes) -> None:
        """Print `content`, or make it the file."""
        if self.path is None:
            with paths.writing("standard output"):
                click.echo(content, nl=False)
            return
        self._check()  # A file may have appeared during the work.
        with paths.replacing(self.path) as temporary:
            temporary.write_bytes(content)

    def _check(self) -> None:
        if path := self.path:
            check_writable(path)
            refuse_input(path, self._inputs)
            if path.is_file() and path.stat().st_size and not self._overwrite:
                raise InputError(
                    f"{path}: the file exists. Name another file, or add --overwrite to replace it."
                )
