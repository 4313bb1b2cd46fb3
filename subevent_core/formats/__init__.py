"""Files to documents and back."""

from collections.abc import Iterator
from pathlib import Path

from subevent_core.document import Document
from subevent_core.formats import conllu, jsonl, tsvx


def read(path: Path | str) -> Iterator[Document]:
    """The documents in a file or a folder."""
    path = Path(path)
    if path.is_dir():
        for file in sorted(path.iterdir()):
            yield from read(file)
    elif path.suffix == ".tsvx":
        yield tsvx.parse(path.read_text(), path.stem)
    elif path.suffix == ".conllu":
        yield conllu.parse(path.read_text(), path.stem)
    elif path.suffix == ".jsonl":
        yield from jsonl.parse(path.read_text(), path.stem)
    else:
        yield Document(path.stem, path.read_text())
