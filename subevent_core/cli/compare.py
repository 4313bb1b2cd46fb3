"""`subevent compare`."""

import json
from collections.abc import Iterator
from typing import Any

import click


@click.command("compare")
@click.argument("first")
@click.argument("second")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
def command(first: str, second: str, form: str) -> None:
    """Compare two runs, with a paired bootstrap over documents.

    FIRST and SECOND are names given to `subevent evaluate --save`, sessions, or their exports.
    """
    from subevent_core.analysis.comparison import compare
    from subevent_core.analysis.exchange import Analysis
    from subevent_core.analysis.store import Store

    runs = [Analysis.find(Store(), name).run for name in (first, second)]
    found = {"format": 1, "first": first, "second": second} | compare(*runs).summary()
    click.echo(json.dumps(found, ensure_ascii=False) if form == "json" else "\n".join(_text(found)))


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
