"""`subevent explain`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import Output, format_for
from subevent_core.document import PROTOCOLS
from subevent_core.errors import InputError

if TYPE_CHECKING:
    from subevent_core.document import Document
    from subevent_core.lens import Lens
    from subevent_core.subevents.alignment import Alignment

_FORMATS = ("json", "html", "svg")


@click.command("explain")
@click.argument("file", required=False)
@click.option(
    "--pair", "pairs", nargs=2, multiple=True, metavar="ID ID", help="Two mentions, by id or words."
)
@click.option("--evidence", is_flag=True, help="Measure which words decide the label.")
@click.option("--document", "id", metavar="ID", help="Which one, where FILE holds several.")
@click.option("--format", "form", type=click.Choice(_FORMATS), help="By default json.")
@click.option("--figure", type=click.Choice(["plan", "graph"]), help="For svg. By default plan.")
@options.output
@options.overwrite
@click.option("--preset", default="default", help="What if: paper, path or tree.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Such as nil_mass=0.5.")
@click.option("--keep", type=int, multiple=True, metavar="WORD", help="Force a word in, by index.")
@click.option("--drop", type=int, multiple=True, metavar="WORD", help="Force a word out.")
@click.option(
    "--head",
    "heads",
    type=(int, int),
    multiple=True,
    metavar="WORD HEAD",
    help="Correct a word's head. -1 makes it the root.",
)
@click.option("--hide", type=int, multiple=True, metavar="WORD", help="Hide one from the encoder.")
@click.option("--solver", type=click.Choice(["builtin", "pot"]), help="pot confirms the plan.")
@click.option("--edit", nargs=2, metavar="OLD NEW", help="Also explain the text with these words.")
@click.option("--cases", is_flag=True, help="Print how each case study turns out.")
@click.option(
    "--against-path", is_flag=True, help="List gold pairs that one model alone gets right."
)
@click.option(
    "--measure",
    type=click.Choice(["cues", "hiding"]),
    help="Score the model's explanations on the corpus FILE, for the Experiments page.",
)
@click.option("--sample", type=click.IntRange(1), help="How many pairs or links to measure.")
@click.option("--best", type=click.IntRange(0), help="On how many links to try each word alone.")
@options.pipeline
@options.protocol
def command(
    file: str | None,
    pairs: tuple[tuple[str, str], ...],
    id: str | None,
    form: str | None,
    output: Path | None,
    overwrite: bool,
    cases: bool,
    against_path: bool,
    measure: str | None,
    sample: int | None,
    best: int | None,
    model: str,
    parser: str,
    language: str | None,
    device: str | None,
    protocol: str,
    **changed: Any,
) -> None:
    """Show why pairs of events got their labels.

    FILE is a text, an annotated file, a corpus name or - for standard input. JSON is one line a
    pair, HTML is one file that works offline, and SVG is one figure for a paper.
    """
    if bool(pairs) + cases + against_path + bool(measure) != 1 or cases == bool(file):
        raise click.UsageError(
            "Give FILE with --pair ID ID, --against-path or --measure, or give --cases."
        )
    if (sample and not measure) or (best is not None and measure != "hiding"):
        raise click.UsageError("--sample needs --measure, and --best needs --measure hiding.")
    if measure and (id or language or protocol != PROTOCOLS[0]):
        raise click.UsageError("--measure takes no --document, --language or --protocol.")
    form = form or format_for(output, _FORMATS)
    if form == "svg" and (len(pairs) > 1 or changed["edit"]):
        raise click.UsageError("An SVG file holds one figure. Give one --pair, and no --edit.")
    if changed["figure"] and form != "svg":
        raise click.UsageError("--figure needs --format svg.")
    if not pairs and (
        form != "json" or changed.pop("preset") != "default" or any(changed.values())
    ):
        raise click.UsageError("Figures, evidence and the what-if options need --pair.")
    destination = Output(output, inputs=[file] if file else [], overwrite=overwrite)
    documents = _documents(file, id, language, one=bool(pairs)) if file and not measure else []

    from subevent_core import load

    lens = load(model, parser=parser, device=device)
    if pairs:
        lines = _explained(lens, documents[0], pairs, changed, protocol, form)
    elif measure:
        lines = _measured(lens, measure, str(file), sample=sample, best=best)
    else:
        lines = _outcomes(lens) if cases else _compared(lens, documents, protocol)
    destination.write("".join(f"{line}\n" for line in lines).encode())


def _documents(file: str, id: str | None, language: str | None, *, one: bool) -> "list[Document]":
    from dataclasses import replace

    from subevent_core.formats.corpora import sources

    with sources.opened([file], sys.stdin.buffer) as entries:
        documents = [entry.read() for entry in entries()]
    chosen = [document for document in documents if id in (None, document.id)]
    if not chosen or (one and len(chosen) > 1):
        ids = ", ".join(document.id for document in documents[:5])
        raise InputError(
            f"{file}: name one of its {len(documents)} documents with --document: {ids}"
        )
    return [replace(document, language=language or document.language) for document in chosen]


def _explained(
    lens: "Lens",
    document: "Document",
    pairs: tuple[tuple[str, str], ...],
    changed: dict[str, Any],
    protocol: str,
    form: str,
) -> list[str]:
    from subevent_core.analysis.what_if import Changes, ask, editing
    from subevent_core.figures.alignment_svg import graph_svg, plan_svg
    from subevent_core.figures.alignment_view import AlignmentView, to_html

    changes = Changes(
        changed["preset"],
        dict(setting.partition("=")[::2] for setting in changed["settings"]),
        frozenset(changed["keep"]),
        frozenset(changed["drop"]),
        tuple((word, None if head == -1 else head) for word, head in changed["heads"]),
        frozenset(changed["hide"]),
        changed["solver"] or Changes.solver,
    )
    views = []

    def explain(given: "Document", pair: tuple[str, str], changes: Changes) -> "Alignment":
        alignment, before = ask(lens, given, *pair, changes, protocol=protocol)
        alignment = lens.with_evidence(alignment) if changed["evidence"] else alignment
        views.append(AlignmentView(alignment, before, gold=given))
        return alignment

    for pair in pairs:
        first = explain(document, pair, changes)
        if changed["edit"]:
            text = editing.replaced(document.text, *changed["edit"])
            ids = first.source.id, first.target.id
            explain(editing.edited(first.document, text, *ids), ids, changes.without_words())
    for message in dict.fromkeys(message for view in views for message in view.messages()):
        click.echo(message, err=True)
    if form == "svg":
        return [(graph_svg if changed["figure"] == "graph" else plan_svg)(views[0].alignment)]
    return [to_html(views)] if form == "html" else [view.json() for view in views]


def _outcomes(lens: "Lens") -> list[str]:
    from subevent_core.analysis import cases
    from subevent_core.analysis.cases import own as own_cases

    own, refused = own_cases.stored()
    for message in refused:
        click.echo(message, err=True)
    outcomes = (cases.run(lens, case) for case in (*cases.shipped(), *own))
    return [f"{o.case.id}\t{o.verdict}\t{' '.join(o.caption.split())}" for o in outcomes]


def _compared(lens: "Lens", documents: "list[Document]", protocol: str) -> list[str]:
    from dataclasses import asdict

    from tqdm import tqdm

    from subevent_core.analysis.cases.against_path import against_path

    found = against_path(lens, tqdm(documents, unit="document", disable=None), protocol=protocol)
    record = {"counts": found.counts, "pairs": [asdict(pair) for pair in found.pairs]}
    return [json.dumps(record, ensure_ascii=False)]


def _measured(lens: "Lens", measure: str, corpus: str, **sizes: int | None) -> list[str]:
    import msgspec

    from subevent_core.training.experiments import explanations, results

    given = {name: size for name, size in sizes.items() if size is not None}
    result = getattr(explanations, measure)(lens, corpus, **given)
    saved = results.save(result)
    click.echo(f"{result.method}\n\n{results.markdown(result)}\n\nSaved as {saved}.", err=True)
    return [msgspec.json.encode(result).decode()]
