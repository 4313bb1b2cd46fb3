"""`subevent report`."""

from pathlib import Path

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import write


@click.command("report")
@click.argument("name")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. By default standard output.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "session", "csv", "corpus"]),
    default="html",
    show_default=True,
    help="A report, the session for others to import, every pair, or the corrected corpus.",
)
@click.option("--similarity", is_flag=True, help="Add the Sentence-BERT cosine breakdown.")
@click.option("--embedder", metavar="MODEL", help="The Sentence-BERT model. Implies --similarity.")
@options.device
def command(
    name: str,
    output: Path | None,
    form: str,
    similarity: bool,
    embedder: str | None,
    device: str | None,
) -> None:
    """Write an error analysis as one self-contained HTML file, or export its data.

    NAME is a session, a saved run, or the file of an exported session.
    """
    from subevent_core.analysis import cosine, exchange, metrics
    from subevent_core.analysis.store import Store
    from subevent_core.encoder.similarity import DEFAULT, SentenceEmbedder
    from subevent_core.figures.errors.report import report

    analysis = exchange.Analysis.find(Store(), name)
    run, notes = analysis.run, analysis.session
    if form == "session":
        content = analysis.exported()
    elif form == "csv":
        content = exchange.pairs_csv(run, metrics.counted(run), notes)
    elif form == "corpus":
        content = exchange.corrected_corpus(run, notes)
    else:
        found = None
        if similarity or embedder:
            found = cosine.cosines(run, SentenceEmbedder(embedder or DEFAULT, device=device))
        content = report(run, notes.name, notes, found).encode()
    write(content, output)
