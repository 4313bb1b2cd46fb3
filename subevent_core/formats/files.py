"""Files and folders as a stream of documents."""

import io
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any

from subevent_core import limits
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import brat, conllu, ecbplus, hieve, jsonl, tsvx
from subevent_core.formats.io import encoding, folders, kinds, markup, tables

#: The text file beside brat annotations, if there is one.
_Beside = bytes | None
_MARKS = BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE


@dataclass(frozen=True)
class Entry:
    """A document that is not read yet, so that a bad one does not end the stream.

    Attributes:
        place: The file and the line, for messages.
        treebank: The document's id and its own lines, if it is CoNLL-U.
    """

    place: str
    make: Callable[[], Document]
    treebank: tuple[str, list[conllu.Sentence]] | None = None

    def read(self) -> Document:
        """The document, or an `InputError` that names its place."""
        with encoding.located(self.place):
            document = self.make()
        limits.check(self.place, len(document.text), limits.MAX_CHARACTERS, "characters")
        limits.check(self.place, len(document.words), limits.MAX_WORDS, "words")
        limits.check(self.place, len(document.mentions), limits.MAX_MENTIONS, "mentions")
        return document


class _Refusal(Entry):
    """A file that cannot be read, or not any further."""

    def __init__(self, message: str) -> None:
        super().__init__(message, self.read)

    def read(self) -> Document:
        raise InputError(self.place)


def read(path: Path | str) -> Iterator[Document]:
    """The documents in a file or a folder. The first bad one raises an `InputError`."""
    return (entry.read() for entry in scan(path))


def read_bytes(data: bytes, name: str) -> list[Document]:
    """The documents in an uploaded file. Its name gives the format and the id."""
    return read_uploads({name: data})


def read_uploads(uploads: Mapping[str, bytes]) -> list[Document]:
    """The documents in several uploaded files, which is how brat's two are given."""
    documents = []
    contents = {PurePath(name or "text"): data for name, data in uploads.items()}
    for path in folders.distinct(list(contents)):
        encoding.check_size(str(path), len(contents[path]))
        text = next((contents[p] for p in folders.spellings(path, ".txt") if p in contents), None)
        found = _entries(io.BytesIO(contents[path]), str(path), path.stem, text)
        documents += [entry.read() for entry in _guarded(found, str(path))]
    return documents


def scan(path: Path | str, *, without: Collection[Path] = ()) -> Iterator[Entry]:
    """The entries of a file or a folder, less the files at the resolved paths in `without`."""
    path = Path(path)
    with encoding.located(str(path)):
        path.stat()
        files = folders.distinct(list(folders.listing(path, without))) if path.is_dir() else None
    if files is None:
        annotations = folders.beside(path, ".ann") if path.suffix.lower() == ".txt" else None
        yield from scan_file(annotations or path)
        return
    if not files:
        raise InputError(f"{path}: the folder holds no documents. Name one that does.")
    seen: dict[str, Path] = {}
    for file, id in folders.ids(files, path):
        if file.suffix.lower() not in kinds.BY_SUFFIX and not file.suffix[1:].isdecimal():
            yield _Refusal(
                f"{file}: {file.suffix} is not a document format. Export its text as .txt, "
                "or move it out of the folder."
            )
        elif (other := seen.setdefault(id, file)) != file:
            yield _Refusal(f"{file}: {other.name} has the same name. Move or rename one of them.")
        else:
            yield from scan_file(file, id=id)


def scan_file(path: Path, *, name: str | None = None, id: str | None = None) -> Iterator[Entry]:
    """The entries of one file, which messages call `name`."""

    def found() -> Iterator[Entry]:
        with encoding.located(name or str(path)):
            if not path.is_file():
                raise InputError("this is not a regular file. Pipe it to `-`.")
            stream = path.open("rb")
        with stream:
            text = folders.beside(path, ".txt") if path.suffix.lower() == ".ann" else None
            beside = encoding.content(text) if text else None
            stem = (id or path.stem).encode(errors="replace").decode()
            yield from _entries(stream, name or str(path), stem, beside)

    return _guarded(found(), name or str(path))


def check_id(document: Document, number: int, first: dict[str, int]) -> Document:
    """The `number`th document, unless `first`, which this fills, has its id for an earlier one."""
    if first.setdefault(document.id, number) != number:
        raise InputError(
            f"the id {document.id!r} is used twice, and this format tells documents apart by "
            "their ids. Give each its own."
        )
    return document


def with_distinct_ids(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The entries, of which one that repeats an id is refused when it is read."""
    first: dict[str, int] = {}

    def checked(entry: Entry, number: int) -> Document:
        return check_id(entry.make(), number, first)

    for number, entry in enumerate(entries):
        refused = isinstance(entry, _Refusal)
        yield entry if refused else replace(entry, make=partial(checked, entry, number))


def _guarded(entries: Iterator[Entry], name: str) -> Iterator[Entry]:
    """The entries, ended by a refusal if the file breaks off or holds none."""
    try:
        if (first := next(entries, None)) is None:
            raise InputError(f"{name}: there is no text to analyse. Give at least a sentence.")
        yield first
        yield from entries
    except InputError as error:
        yield _Refusal(str(error))


def _entries(stream: IO[bytes], name: str, id: str, beside: _Beside) -> Iterator[Entry]:
    with encoding.located(name):
        kind = kinds.of(stream.read(kinds.HEAD), name)
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        if kind == "json":
            yield from _json_entries(stream, name, id)
            return
    encoding.check_size(name, size)
    data = stream.read()
    if kind == "table":
        yield from _table_entries(data, name, id)
    elif kind == "conllu":
        with encoding.located(name):
            treebanks = list(conllu.split(encoding.decode(data), id))
        yield from (Entry(name, partial(conllu.document, *part), part) for part in treebanks)
    else:
        yield Entry(name, partial(_single, kind, data, id, beside))


def _single(kind: str, data: bytes, id: str, beside: _Beside) -> Document:
    if kind == "xml":
        return _xml(data, id)
    if kind == "graphml":
        raise InputError("a graph holds no text. Give it to `subevent evaluate --predictions`.")
    content = encoding.decode(data)
    if kind == "brat":
        if beside is None:
            raise InputError("brat annotations need their text. Give the .txt file with them.")
        with encoding.located("its .txt file"):
            decoded = encoding.decode(beside)
        return brat.parse(decoded, content, id, marked=beside.startswith(_MARKS))
    return tsvx.parse(content, id) if kind == "tsvx" else Document(id, content)


def _xml(data: bytes, id: str) -> Document:
    root = markup.parse(data)
    if root.tag == "Document" and root.find("token") is not None:
        return ecbplus.parse(root, id)
    if root.tag != "ArticleInfo":
        raise InputError(
            f"this XML is not HiEve's or ECB+'s: it starts with <{root.tag[:40]}>. Export its text."
        )
    return hieve.parse(root, id)


def _numbered(id: str, items: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """Each item with its id: the file's own for an only item, else with the item's number."""
    rest = iter(items)
    first = list(islice(rest, 2))
    for number, item in enumerate(chain(first, rest), 1):
        yield (id if len(first) == 1 else f"{id}-{number}"), item


def _json_entries(stream: IO[bytes], name: str, id: str) -> Iterator[Entry]:
    """JSON Lines, a line at a time, or one indented object or an array, read whole."""
    text, again = encoding.reader(stream), encoding.legacy(stream)
    lines = ((number, again(line)) for number, line in _filled_lines(text))
    if (first := next(lines, None)) is None:
        return
    if first[1].strip() == "{" or first[1].lstrip().startswith("["):
        content = first[1] + again(text.read(limits.MAX_FILE_BYTES))
        encoding.check_size("the file", len(content))
        value = jsonl.decode(encoding.checked(content).rstrip().removesuffix(tables.FENCE))
        records = value if isinstance(value, list) else [value]
        for number, (own, record) in enumerate(_numbered(id, records), 1):
            yield Entry(f"{name}, document {number}", partial(jsonl.from_record, record, own))
    else:
        for own, (number, line) in _numbered(id, chain([first], lines)):
            yield Entry(f"{name}, line {number}", partial(_json_line, line, own))


def _filled_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(partial(text.readline, limits.MAX_FILE_BYTES + 1), ""), 1):
        encoding.check_size(f"line {number}", len(line))
        if "\x00" in line and number == 1:
            encoding.checked(line)
        # Joining files leaves byte-order marks at the start of lines.
        if jsonl.is_content(line := line.removeprefix("\ufeff")):
            yield number, line


def _json_line(line: str, id: str) -> Document:
    return jsonl.from_record(jsonl.decode(encoding.checked(line)), id)


def _table_entries(data: bytes, name: str, id: str) -> Iterator[Entry]:
    # A row of relations in a document that is called "text" would pass for the header.
    with suppress(tables.NoHeaderError):
        for row in tables.read_bytes(data, name, ["document", "source", "target", "label"])[:1]:
            if "text" not in row.cells:
                raise InputError(
                    f"{name}: this table holds relations, and no texts. Give it to "
                    "`subevent evaluate --predictions` or to Compare."
                )
    try:
        rows = tables.read_bytes(data, name, ["text"], ["id", "language", "topic"])
    except tables.NoHeaderError as error:
        raise InputError(
            f"{error} Mention pairs go to `subevent corefer`, and relations to "
            "`subevent evaluate --predictions`."
        ) from None
    for own, row in _numbered(id, rows):
        text, language, topic = row.cells.get("text", ""), row["language"], row["topic"]
        make = partial(Document, row["id"] or own, text, language or None, topic=topic or None)
        yield Entry(row.place, make)
