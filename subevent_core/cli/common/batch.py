"""Run a model over a stream of documents: what `predict` and `parse` share."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice, tee
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec
from tqdm import tqdm

import subevent_core
from subevent_core import limits, processes
from subevent_core.cli.common import destinations
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats.corpora import sources
from subevent_core.formats.files import Entry, with_distinct_ids
from subevent_core.formats.io import encoding
from subevent_core.formats.io.output import ResumableFile
from subevent_core.formats.listing import printable
from subevent_core.mentions.spans import covered_words
from subevent_core.nn import models
from subevent_core.syntax.language import code
from subevent_core.syntax.words import with_words

if TYPE_CHECKING:
    from subevent_core.lens import Lens

#: How many documents each of several processes takes before their results are written.
ROUND = 64
#: The formats that have a place for a result's notes. Else they go to standard error.
_WITH_NOTES = ("json", "table", "outline", "html")
#: For so many documents a note is printed, and for any more it is counted.
_NAMED = 3


@dataclass(frozen=True)
class Job:
    """What to do with each document.

    Attributes:
        work: Gives each document's result in turn, or the reason why it has none.
        write: Gives a result's part of the output, where its format alone cannot.
        adapt: Changes how an entry is read.
        settings: Whatever else changes the output, so that a resumed run can be held to it.
    """

    work: Callable[["Lens", Iterator[Document]], Iterator[Document | InputError]]
    format: str
    model: str
    parser: str
    language: str | None
    device: str | None
    write: Callable[[Entry, Document], str] | None = None
    adapt: Callable[[Entry], Entry] = lambda entry: entry
    settings: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class _Result:
    """A document's output under its key. Without a key, `text` says why there is none."""

    key: str | None
    text: str
    place: str = ""
    notes: tuple[str, ...] = ()


def run(job: Job, names: Sequence[str], output: Path | None, overwrite: bool) -> None:
    """Write the results in the order of the input. Exit with 2 if any document was bad."""
    job = replace(job, language=code(job.language) if job.language else None)
    processes.wait()
    if processes.count() > 1 and "-" in names:
        raise InputError("-: several processes cannot share standard input. Name a file.")
    own = [output.resolve()] if output else []
    with ExitStack() as stack:
        stream = stack.enter_context(sources.opened(names, click.open_file("-", "rb"), without=own))

        def entries() -> Iterator[Entry]:
            found = map(job.adapt, stream())
            return with_distinct_ids(found) if destinations.writer(job.format).by_id else found

        if processes.rank():
            for _ in _results(job, _pending(entries(), _first({}))):
                pass
            return
        destination = stack.enter_context(
            destinations.opened(
                output, job.format, _settings(job), inputs=names, overwrite=overwrite
            )
        )
        total = sum(1 for _ in entries())
        if job.format == "svg" and total > 1:
            raise InputError(f"An SVG image shows one document, and these are {total:,}. Use HTML.")
        if done := destination.done.total():
            with encoding.located(str(output)):
                _check_inputs(entries(), destination.done.copy())
            click.echo(f"{output}: {done:,} of {total:,} documents are there already.", err=True)
        pending = _pending(entries(), _first(destination.done))
        failed = _write(_results(job, pending), destination, done, total)
        if failed < total:
            destination.finish(destinations.writer(job.format).footer)
    if failed and total > 1:
        click.echo(f"{failed:,} of {total:,} documents could not be used.", err=True)
    if failed:
        raise click.exceptions.Exit(2)


def _settings(job: Job) -> dict[str, object]:
    named = {"format": job.format, "parser": job.parser, "language": job.language}
    return {"model": models.digest(job.model), **named, **job.settings}


def _key(entry: Entry) -> str | None:
    """Stands for everything in the input that can change a document's result."""
    try:
        lines = entry.treebank and [sentence.lines for sentence in entry.treebank[1]]
        return hashlib.sha256(
            repr((msgspec.to_builtins(entry.read()), lines)).encode()
        ).hexdigest()[:32]
    except InputError:
        return None


def _first(done: Mapping[str, int]) -> Counter[str]:
    """What process 0, which writes, has done already."""
    return Counter(processes.gathered(dict(done), dict[str, int])[0])


def _pending(entries: Iterable[Entry], done: Counter[str]) -> Iterator[Entry]:
    """The entries that are not `done`. Those that are, are struck off it."""
    for entry in entries:
        if done and (key := _key(entry)) and key in done:
            done[key] -= 1
            if not done[key]:
                del done[key]
        else:
            yield entry


def _check_inputs(entries: Iterable[Entry], done: Counter[str]) -> None:
    for _ in _pending(entries, done):
        pass
    if done:
        raise ResumableFile.refusal(
            f"the file has results for other documents than these ({done.total():,})"
        )


def _results(job: Job, entries: Iterator[Entry]) -> Iterator[_Result]:
    worker, rank, size = _Worker(job), processes.rank(), processes.count()
    if size == 1:
        yield from worker.results(entries)
    while taken := list(islice(entries, size * ROUND)):
        shares = processes.gathered(list(worker.results(taken[rank::size])), list[_Result])
        yield from (shares[index % size][index // size] for index in range(len(taken)))


def _write(
    results: Iterable[_Result], destination: destinations.Destination, done: int, total: int
) -> int:
    """Returns how many documents failed."""
    failed, noted = 0, Counter[str]()
    terminal = sys.stderr.isatty()
    pause = 0.2 if terminal else 30  # A log gets a line now and then.
    quiet = total - done < 2
    for result in tqdm(
        results,
        total=total,
        initial=done,
        unit="doc",
        delay=pause,
        mininterval=pause,
        disable=quiet,
    ):
        with tqdm.external_write_mode(sys.stderr) if terminal else nullcontext():
            try:
                if result.key is None:
                    raise destinations.DocumentRefusedError(result.text)
                destination.append(result.key, result.text)
            except destinations.DocumentRefusedError as error:
                failed += 1
                click.echo(printable(str(error)), err=True)
                continue
            noted.update(result.notes)
            for note in result.notes:
                if noted[note] <= _NAMED:
                    click.echo(printable(f"{result.place}: {note}"), err=True)
    for note, count in noted.items():
        if count > _NAMED:
            click.echo(printable(f"{count:,} documents in all: {note}"), err=True)
    return failed


class _Worker:
    """Loads the model when the first document that can be used needs it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._lens: Lens | None = None

    def results(self, entries: Iterable[Entry]) -> Iterator[_Result]:
        """The result of each entry. The model reads ahead, so that short texts share its passes."""
        here, ahead = tee((entry, self._read(entry)) for entry in entries)
        usable = (document for _, document in ahead if isinstance(document, Document))
        found = None
        for entry, document in here:
            if isinstance(document, _Result):
                yield document
            else:
                found = found or self._job.work(self._loaded(), usable)
                yield self._written(entry, document, next(found))

    def _loaded(self) -> "Lens":
        job = self._job
        if self._lens is None:
            self._lens = subevent_core.load(job.model, parser=job.parser, device=job.device)
        return self._lens

    def _read(self, entry: Entry) -> Document | _Result:
        try:
            document = entry.read()
        except InputError as error:
            return _Result(None, str(error))
        document = replace(document, language=self._job.language or document.language)
        if self._lens is None:
            try:
                # Finding the language takes time, and matters here only near the limit.
                short = len(document.text) <= limits.MAX_WORDS and not document.language
                split = with_words(replace(document, language="en") if short else document)
                limits.check(document.id, len(split.words), limits.MAX_WORDS, "words")
                covered_words(split)
            except InputError as error:
                return _failure(entry, document, error)
        return document

    def _written(self, entry: Entry, document: Document, found: Document | InputError) -> _Result:
        job = self._job
        if isinstance(found, InputError):
            return _failure(entry, document, found)
        try:
            writer = destinations.writer(job.format)
            text = job.write(entry, found) if job.write else writer.document(found)
        except InputError as error:
            return _failure(entry, document, error)
        notes = () if job.format in _WITH_NOTES else found.notes
        return _Result(_key(entry), text, _place(entry, document), notes)


def _place(entry: Entry, document: Document) -> str:
    named = document.id in ("stdin", Path(entry.place).stem)
    return entry.place if named else f"{entry.place} ({document.id})"


def _failure(entry: Entry, document: Document, error: InputError) -> _Result:
    cause = str(error).removeprefix(f"{document.id}: ")
    return _Result(None, f"{_place(entry, document)}: {cause}")
