"""`subevent parse`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from subevent_core.cli import predict
from subevent_core.cli.common import options
from subevent_core.cli.common.output import format_for
from subevent_core.document import Document
from subevent_core.errors import InputError

if TYPE_CHECKING:
    from subevent_core.formats.files import Entry
    from subevent_core.lens import Lens


@click.command("parse")
@predict.sources
@predict.output
@options.overwrite
@options.pipeline
def command(
    sources: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    model: str,
    parser: str,
    language: str | None,
    device: str | None,
) -> None:
    """Write dependency trees as CoNLL-U.

    A FILE may be a folder, a corpus, or - for standard input. A CoNLL-U file keeps its words,
    comments and other columns, and gets a new HEAD and DEPREL.
    """
    from subevent_core.cli.common import batch
    from subevent_core.formats import conllu

    def without_heads(entry: "Entry") -> "Entry":
        if not entry.treebank:
            return entry
        return replace(entry, make=partial(conllu.document, *entry.treebank, heads=False))

    def work(lens: "Lens", documents: Iterator[Document]) -> Iterator[Document | InputError]:
        for document in documents:
            try:
                yield lens.parse(document)
            except InputError as error:
                yield error

    def write(entry: "Entry", parsed: Document) -> str:
        if entry.treebank:
            return conllu.with_heads(entry.treebank[1], parsed)
        return conllu.write(parsed)

    format = format_for(output, ["conllu"])
    job = batch.Job(work, format, model, parser, language, device, write, without_heads)
    batch.run(job, sources, None if output == Path("-") else output, overwrite)
