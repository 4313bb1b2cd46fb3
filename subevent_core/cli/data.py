"""`subevent data`."""

import json
from collections.abc import Iterator
from dataclasses import asdict

import click

from subevent_core import paths
from subevent_core.document import Document

_format = click.option(
    "--format", type=click.Choice(["table", "json"]), default="table", show_default=True
)


@click.group("data")
def command() -> None:
    """List, download and describe corpora."""


@command.command("list")
def list_corpora() -> None:
    """Show the corpora, their licences and which are here."""
    from subevent_core.formats import corpora
    from subevent_core.formats.corpora import catalogue

    for corpus in catalogue.CORPORA.values():
        here = corpora.installed(corpus.name)
        state = "downloaded" if here else f"run `subevent data get {corpus.name}`"
        click.echo(f"{corpus.name}: {corpus.title} ({corpus.credit}), {state}")
        click.echo(f"  {corpus.about}\n  Licence: {corpus.licence}")
        if parts := corpora.parts(corpus.name):
            click.echo(f"  Parts: {', '.join(parts)}")
    for name, about in corpora.BUNDLED.items():
        click.echo(f"{name}: bundled\n  {about}")
    click.echo(
        "\nName one as NAME[:PART][:train|dev|test], such as hieve:test or msubevent:da:dev."
    )
    click.echo(f"Downloads go to {paths.corpora()}. SUBEVENT_DATA names another folder.")


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def get(names: tuple[str, ...]) -> None:
    """Download corpora from GitHub, or check those that are here."""
    from tqdm import tqdm

    from subevent_core.formats.corpora import catalogue, downloads

    for corpus in [catalogue.find(name) for name in names]:
        click.echo(f"{corpus.title} ({corpus.credit}). Licence: {corpus.licence}.", err=True)
        with tqdm(unit="B", unit_scale=True, delay=1, disable=None) as bar:
            folder = downloads.get(corpus, bar.update)
        click.echo(f"{corpus.name} is in {folder}. Its checksum is right.")
        here = [name for name in corpus.unchecked if (folder / name).exists()]
        if here:
            click.echo(f"These have no known checksum: {', '.join(here)}.")
        if missing := [name for name in corpus.unchecked if name not in here]:
            click.echo(f"This copy lacks {', '.join(missing)}. Move it away to get them too.")


@command.command()
@click.argument("sources", nargs=-1, required=True, metavar="NAME...")
@_format
def stats(sources: tuple[str, ...], format: str) -> None:
    """Count the documents, events and links of corpora, files or folders."""
    from subevent_core.analysis.corpus import statistics

    found = statistics(document for source in sources for document in _documents(source))
    if format == "json":
        rows = {name: s.summary() | {"distances": s.histogram()} for name, s in found.items()}
        click.echo(json.dumps(rows))
        return
    _table([{"language": name, **counts.summary()} for name, counts in found.items()], 1, ".1f")
    if any(counts.links for counts in found.values()):
        click.echo("\nSubevent links by distance in words")
        _table([{"language": name, **counts.histogram()} for name, counts in found.items()], 1)


@command.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE FILE...")
@_format
def agreement(sources: tuple[str, ...], format: str) -> None:
    """Cohen's kappa between annotations of the same texts: one file or folder an annotator."""
    from subevent_core.analysis.agreement import distinct_names, pairwise

    annotations = dict(zip(distinct_names(sources), map(_documents, sources), strict=True))
    rows = [asdict(found) for found in pairwise(annotations)]
    if format == "json":
        click.echo(json.dumps(rows))
    else:
        _table(rows, 2, ".3f")


def _documents(source: str) -> Iterator[Document]:
    from subevent_core.formats.corpora import sources

    with sources.opened([source], click.open_file("-", "rb")) as entries:
        yield from (entry.read() for entry in entries())


def _table(rows: list[dict[str, object]], names: int, decimals: str = "") -> None:
    """Print rows whose first `names` cells are text and the others numbers."""
    from subevent_core.formats.listing import columns

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:{decimals}}"
        return "-" if value is None else str(value)

    header = [
        key.replace("_", " ").replace("across sentences", "% across sentences") for key in rows[0]
    ]
    body = [[cell(value) for value in row.values()] for row in rows]
    click.echo("\n".join(columns([header, *body], numbers=len(header) - names)))
