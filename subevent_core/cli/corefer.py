"""`subevent corefer`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import Output, format_for
from subevent_core.cli.predict import sources
from subevent_core.errors import InputError
from subevent_core.formats.listing import printable
from subevent_core.nn import models

if TYPE_CHECKING:
    from subevent_core.coreference.graph import ArticleGraph
    from subevent_core.formats.pairs import Pair

_FORMATS = ("table", "json", "csv")


@click.command("corefer")
@sources
@options.output
@options.overwrite
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="By default what the output's suffix says, else table.",
)
@click.option("--context/--no-context", default=True, help="Read a pair table's contexts, or not.")
@click.option(
    "--save", metavar="NAME", help="Score labelled pairs, and keep the run for the pages."
)
@click.option(
    "--model",
    default=models.COREFERENCE.default,
    show_default=True,
    help="A coreference model or folder.",
)
@options.parser
@options.language
@options.device
def command(
    sources: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    form: str | None,
    context: bool,
    save: str | None,
    model: str,
    parser: str,
    language: str | None,
    device: str | None,
) -> None:
    """Find which event mentions are the same event, and which are part of which.

    Give articles for their stories and events, or a table with the columns mention_a and mention_b
    for a label in each row. A FILE may be a folder, - for standard input, or dutch:test for the
    pairs of the bundled corpus.
    """
    from dataclasses import replace
    from functools import cache

    from subevent_core.coreference import inputs

    form = form or format_for(output, _FORMATS)
    destination = Output(output, inputs=sources, overwrite=overwrite)
    # Excel knows a file to be UTF-8 by its byte-order mark.
    encoding = "utf-8-sig" if form == "csv" and destination.path else "utf-8"
    models.head_file(model, "coreference")
    given = inputs.read(sources, sys.stdin.buffer, labelled=save is not None)
    if given.articles and (save is not None or not context):
        raise InputError("--save and --no-context are for pair tables. Leave them out.")
    if save is not None:  # Refuse a bad name or store before the long part.
        from subevent_core.analysis.store import Store, checked_name

        save, store = checked_name(save, "run"), Store()

    import subevent_core
    from subevent_core.coreference.resolver import Resolver, labelled

    resolver = Resolver(model, device=device)
    if given.articles:
        from subevent_core.syntax.language import code

        articles = [replace(a, language=code(language)) if language else a for a in given.articles]
        lens = cache(lambda: subevent_core.load(parser=parser, device=device))
        graph = resolver.graph(articles, lens)
        for note in graph.notes:
            click.echo(printable(note), err=True)
        destination.write(_graph_text(graph, form).encode(encoding, "replace"))
        return
    topic = given.topic if context else given.topic.bare()
    outcome = resolver.outcome(topic)
    destination.write(_pairs_text(labelled(given.rows, outcome), form).encode(encoding, "replace"))
    if save is not None:
        from subevent_core.analysis.evaluation.coreference import run_of
        from subevent_core.coreference.models.outcome import macro_f1

        saved = store.save(run_of(given, outcome, system=model), save)
        score = macro_f1(topic.gold, outcome.labels)
        click.echo(f'Macro F1 {score:.1f}. Saved the run "{saved.name}" ({saved.id}).', err=True)


def _graph_text(graph: "ArticleGraph", form: str) -> str:
    from subevent_core.coreference.graph import COLUMNS
    from subevent_core.formats.io import tables

    if form == "csv":
        return tables.write(graph.rows(), COLUMNS)
    lines = [json.dumps(graph.record(), ensure_ascii=False)] if form == "json" else graph.lines()
    return "".join(f"{line}\n" for line in lines)


def _pairs_text(rows: "list[Pair]", form: str) -> str:
    from subevent_core.formats import pairs

    if form == "csv":
        return pairs.write(rows)
    if form == "json":
        return "".join(json.dumps(asdict(row), ensure_ascii=False) + "\n" for row in rows)
    return "".join(map(_line, rows))


def _line(row: "Pair") -> str:
    sign = {"a": ">", "b": "<"}.get(row.whole or "", "=" if row.label == "IDENTITY" else "|")
    mentions = printable(f"{row.mention_a} {sign} {row.mention_b}")
    return f"{row.label:<10}  {row.probability:.2f}  {mentions}\n"
