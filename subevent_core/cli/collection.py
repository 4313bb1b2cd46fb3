"""`subevent collection`."""

import sys
from codecs import BOM_UTF8
from pathlib import Path

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import Output, format_for
from subevent_core.errors import InputError


@click.group("collection")
def command() -> None:
    """List, fill and export the collections of documents that you correct in the app.

    Every other command reads one as the corpus collection:NAME.
    """


@command.command("list")
def list_() -> None:
    """Count the documents of each collection."""
    from subevent_core.formats.listing import columns
    from subevent_core.formats.store.collections import Collection
    from subevent_core.formats.store.work import CORRECTED, NEW, REVIEWED

    table = [["collection", REVIEWED, CORRECTED, NEW]]
    for collection in Collection.all():
        statuses = [row.status for row in collection.rows()]
        table.append([collection.name, *(f"{statuses.count(s):,}" for s in table[0][1:])])
    click.echo("\n".join(columns(table, numbers=3)))


@command.command()
@click.argument("name")
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
def add(name: str, sources: tuple[str, ...]) -> None:
    """Add files, folders or corpora to a collection, which is made if it is new."""
    from subevent_core.analysis.editing import collecting
    from subevent_core.analysis.evaluation.gold import read_source
    from subevent_core.formats.store.collections import Collection

    documents = [document for source in sources for document in read_source(source)]
    added = len(collecting.add(Collection(name), documents))
    click.echo(f"Documents added: {added:,}. There already: {len(documents) - added:,}.")


@command.command()
@click.argument("name")
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "csv", "graphml", "maven", "brat"]),
    help="By default what --output ends in, or else json. brat's files come in a zip archive.",
)
@options.output
@options.overwrite
def export(name: str, form: str | None, output: Path | None, overwrite: bool) -> None:
    """Write the corrected documents of NAME, or those of NAME:reviewed or NAME:all."""
    from subevent_core.analysis.editing import collecting
    from subevent_core.formats.store import collections

    zipped = output is not None and output.suffix.lower() == ".zip"
    form = form or ("brat" if zipped else format_for(output, ("json", "csv", "graphml")))
    out = Output(output, inputs=[], overwrite=overwrite)
    if form == "brat" and not out.path and sys.stdout.isatty():
        raise InputError("brat's files come in a zip archive. Add --output NAME.zip.")
    content = collecting.exported(collections.load(f"{collections.CORPUS}:{name}"), form)
    out.write(content if out.path else content.removeprefix(BOM_UTF8))
