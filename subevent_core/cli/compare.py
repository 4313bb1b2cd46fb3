"""`subevent compare`."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from subevent_core.cli.common import options
from subevent_core.cli.common.output import Output, format_for
from subevent_core.errors import InputError

if TYPE_CHECKING:
    from subevent_core.analysis.disagreement import Disagreement

_FORMATS = ("table", "json", "csv")


@click.command("compare")
@click.argument("first")
@click.argument("second")
@click.option("--format", "form", type=click.Choice(_FORMATS), help="csv is for two files.")
@click.option("--texts", metavar="FILE", help="The documents whose mentions two tables name.")
@options.output
@options.overwrite
def command(
    first: str,
    second: str,
    form: str | None,
    texts: str | None,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Compare two runs with a paired bootstrap, or list where two prediction files differ.

    FIRST and SECOND are names given to `subevent evaluate --save`, sessions, or their exports.
    Or they are two files of predictions, which need no gold.
    """
    from subevent_core.analysis import comparison, disagreement
    from subevent_core.analysis.evaluation.gold import read_source
    from subevent_core.analysis.exchange import Analysis
    from subevent_core.analysis.store import Store
    from subevent_core.formats import predictions

    form, store = form or format_for(output, _FORMATS), Store()
    out = Output(output, inputs=[first, second, *filter(None, [texts])], overwrite=overwrite)
    found: dict[str, Any] = {"format": 1, "first": first, "second": second}
    files = [name for name in (first, second) if Analysis.is_other_file(store, name)]
    if len(files) == 2:
        readers = partial(predictions.read, first), partial(predictions.read, second)
        differing = disagreement.of_files(*readers, read_source(texts) if texts else ())
        if form == "csv":
            out.write(differing.csv())
            return
        found |= differing.summary()
        lines = _differences(first, second, differing)
    elif files:
        Analysis.find(store, second if files == [first] else first)  # It may be misspelt.
        raise InputError(
            f"{files[0]} is a file of predictions, and the other is a run. Score it with "
            "`subevent evaluate GOLD --predictions FILE --save NAME`, or give two files."
        )
    elif form == "csv" or texts:
        raise InputError("csv and --texts are for two files of predictions. Leave them out.")
    else:
        runs = [Analysis.find(store, name).run for name in (first, second)]
        found |= comparison.compare(*runs).summary()
        lines = _text(found)
    content = json.dumps(found, ensure_ascii=False) if form == "json" else "\n".join(lines)
    out.write(f"{content}\n".encode())


def _differences(first: str, second: str, found: "Disagreement") -> Iterator[str]:
    from subevent_core.formats.listing import columns

    def said(label: str, probability: float | None) -> str:
        return label if probability is None else f"{label} {probability:.2f}"

    yield from (f"A: {first}", f"B: {second}", found.described(), *found.notes)
    rows = [
        [
            *(row.document, row.source, row.target),
            said(row.first, row.first_probability),
            said(row.second, row.second_probability),
        ]
        for row in found.differences
    ]
    if rows:
        yield from ("", *columns([["document", "source", "target", "A", "B"], *rows]))


def _text(found: dict[str, Any]) -> Iterator[str]:
    from subevent_core.analysis.slices.facets import TITLES
    from subevent_core.formats.listing import columns, printable

    yield f"A: {found['first']}\nB: {found['second']}\n{found['documents']:,} shared documents"
    yield from found["notes"]
    for key, title in (("all_pairs", "All pairs"), ("published", "Published protocol")):
        if not (part := found.get(key)):
            continue
        yield (
            f"\n{title}: B fixes {part['fixed']:,} pairs and breaks {part['broken']:,}; "
            f"{part['wrong_in_both']:,} are wrong in both."
        )
        named = dict(part["scores"])
        for facet, values in part["slices"].items() if key == "all_pairs" else ():
            named |= {f"{TITLES[facet]}: {value}": row for value, row in values.items()}
        rows = [[printable(name), *_cells(row)] for name, row in named.items()]
        yield from columns([["", "A", "B", "B - A", "95% interval", "p"], *rows], numbers=5)


def _cells(row: dict[str, Any]) -> list[str]:
    if row["difference"] is None:
        return ["-"] * 5
    scores = "{first:.1f} {second:.1f} {difference:+.1f}".format(**row).split()
    if row["p"] is None:
        return [*scores, "-", "-"]
    return [
        *scores,
        "{difference_low:+.1f} to {difference_high:+.1f}".format(**row),
        f"{row['p']:.3f}",
    ]
