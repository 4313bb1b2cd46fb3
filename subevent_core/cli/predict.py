"""`subevent predict`."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import format_for
from subevent_core.document import Document
from subevent_core.errors import InputError

if TYPE_CHECKING:
    from subevent_core.lens import Lens

_FORMATS = ("json", "outline", "table", "html", "svg", "csv", "graphml", "brat", "maven", "prompt")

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
    help="By default an outline in a terminal and a table in a pipe. With --output, what its "
    "suffix says, else JSON Lines.",
)
@output
@options.overwrite
@click.option("--include-norel", is_flag=True, help="List unrelated pairs too.")
@click.option(
    "--min-probability",
    "least",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Leave out relations that are less likely.",
)
@options.protocol
@options.pipeline
def command(
    sources: tuple[str, ...],
    format: str | None,
    output: Path | None,
    overwrite: bool,
    include_norel: bool,
    least: float,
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
    from subevent_core.cli.common import batch

    output = None if output == Path("-") else output
    shown = "outline" if sys.stdout.isatty() and not include_norel else "table"
    format = format or (format_for(output, _FORMATS) if output else shown)
    if math.isnan(least):
        raise InputError("--min-probability: nan is no probability. Give a number from 0 to 1.")
    if format == "brat" and not output:
        raise InputError("brat is two files for each document. Add --output FOLDER.")

    def work(lens: "Lens", documents: Iterator[Document]) -> Iterator[Document | InputError]:
        for result in lens.predict_many(
            documents,
            protocol=protocol,
            include_norel=include_norel,
            progress=False,
            return_errors=True,
        ):
            yield result if isinstance(result, InputError) else result.likely(least)

    settings = {"protocol": protocol, "include-norel": include_norel}
    settings |= {"min-probability": least} if least else {}
    job = batch.Job(work, format, model, parser, language, device, settings=settings)
    batch.run(job, sources, output, overwrite)
