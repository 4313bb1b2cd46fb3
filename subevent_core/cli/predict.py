"""`subevent predict`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import format_for
from subevent_core.document import Document
from subevent_core.errors import InputError

if TYPE_CHECKING:
    from subevent_core.formats.files import Entry
    from subevent_core.lens import Lens

_FORMATS = ("json", "table", "csv", "graphml", "brat", "maven", "prompt")

sources = click.argument("sources", nargs=-1, required=True, metavar="FILE...")
output = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="Write here. After an interruption, the same command goes on where it stopped.",
)


@click.command("predict")
@sources
@click.option(
    "--format",
    type=click.Choice(_FORMATS),
    help="By default a table, or with --output what its suffix says, else JSON Lines.",
)
@output
@options.overwrite
@click.option("--include-norel", is_flag=True, help="List unrelated pairs too.")
@options.protocol
@options.pipeline
def command(
    sources: tuple[str, ...],
    format: str | None,
    output: Path | None,
    overwrite: bool,
    include_norel: bool,
    protocol: str,
    model: str,
    parser: str,
    language: str | None,
    device: str | None,
) -> None:
    """Find the events in texts, and which are part of which.

    A FILE may be a folder, a corpus such as hieve:test, or - for standard input. Mentions and trees
    in a file are used as they are. A bad document is reported, the rest go on, and the exit status
    is 2.
    """
    from subevent_core.cli.common import batch, destinations

    output = None if output == Path("-") else output
    format = format or (format_for(output, _FORMATS) if output else "table")
    if format == "brat" and not output:
        raise InputError("brat is two files for each document. Add --output FOLDER.")
    writer = destinations.FORMATS[format]

    def work(lens: "Lens", entry: "Entry", document: Document) -> str:
        result = lens.predict(document, protocol=protocol, include_norel=include_norel)
        return writer.document(result)

    settings = {"protocol": protocol, "include-norel": include_norel}
    job = batch.Job(work, format, model, parser, language, device, settings=settings)
    batch.run(job, sources, output, overwrite)
