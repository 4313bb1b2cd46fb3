"""`subevent report`."""

from pathlib import Path

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import Output, format_for

_FORMATS = ("html", "session", "csv", "corpus")


@click.command("report")
@click.argument("name")
@options.output
@options.overwrite
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="A report, the session for others to import, every pair, or the corrected corpus. "
    "By default what the output's suffix says, else html.",
)
@click.option("--similarity", is_flag=True, help="Add the Sentence-BERT cosine breakdown.")
@click.option("--embedder", metavar="MODEL", help="The Sentence-BERT model. Implies --similarity.")
@options.device
def command(
    name: str,
    output: Path | None,
    overwrite: bool,
    form: str | None,
    similarity: bool,
    embedder: str | None,
    device: str | None,
) -> None:
    """Write an error analysis as one self-contained HTML file, or export its data.

    NAME is a session, a saved run, or the file of an exported session.
    """
    form = form or format_for(output, _FORMATS)
    destination = Output(output, inputs=[name], overwrite=overwrite)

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
    destination.write(content)
