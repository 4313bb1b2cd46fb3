"""`subevent evaluate`."""

import json
from collections.abc import Iterator
from typing import Any

import click

from subevent_core.cli.common import options
from subevent_core.document import PROTOCOLS

_SHOWN = 10


@click.command("evaluate")
@click.argument("sources", nargs=-1, required=True, metavar="GOLD...")
@click.option("--predictions", help="Another system's output to score, in place of a model.")
@click.option("--save", metavar="NAME", help="Keep the run for the pages, `compare` and `report`.")
@click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    help="One operating point for every figure. By default each figure has its own.",
)
@click.option("--detect", is_flag=True, help="Ignore the gold mentions, and score detection too.")
@click.option(
    "--exact", is_flag=True, help="With --detect, match mentions by offsets, not head words."
)
@click.option(
    "--path-only", is_flag=True, help="Score the head that reads the dependency path alone."
)
@click.option("--unseen", is_flag=True, help="Only mSubEvent articles with no chunk in train.")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
@options.pipeline
def command(
    sources: tuple[str, ...],
    predictions: str | None,
    save: str | None,
    protocol: str | None,
    detect: bool,
    exact: bool,
    path_only: bool,
    unseen: bool,
    form: str,
    model: str,
    parser: str,
    language: str | None,
    device: str | None,
) -> None:
    """Score a model, or a file of predictions, against gold annotation.

    GOLD is a file, a folder or a corpus such as demo, hieve:dev or ud:Dutch-Alpino:test.
    Gold with trees and no mentions gets UAS and LAS.
    """
    from tqdm import tqdm

    import subevent_core
    from subevent_core.analysis.evaluation import evaluate
    from subevent_core.analysis.evaluation.gold import Gold
    from subevent_core.analysis.evaluation.predictions import Predictions
    from subevent_core.analysis.evaluation.summary import summary
    from subevent_core.analysis.store import Store, checked_name

    if predictions and protocol:
        click.echo("--protocol sets a model's operating point, so it is not used here.", err=True)
    if save is not None:  # Refuse a bad name or store before the long part.
        save, store = checked_name(save, "run"), Store()
    gold = Gold.load(*sources)
    gold = gold.unseen() if unseen else gold
    gold = gold.with_language(language) if language else gold
    system = (
        Predictions.read(gold.documents, predictions)
        if predictions
        else subevent_core.load(model, parser=parser, device=device)
    )
    with tqdm(total=len(gold.documents), unit="document", disable=None, leave=False) as bar:
        evaluation = evaluate(
            gold,
            system,
            protocol=protocol,
            detect=detect,
            exact=exact,
            path_only=path_only,
            progress=lambda *_: bar.update(),
        )
    found = summary(evaluation)
    click.echo(json.dumps(found, ensure_ascii=False) if form == "json" else "\n".join(_text(found)))
    if found.get("unmatched") and form == "json":
        click.echo(f"{found['unmatched']:,} predictions match no gold pair.", err=True)
    if save is not None:
        saved = store.save(evaluation.pairs(), save)
        click.echo(f'Saved the run "{saved.name}" ({saved.id}).', err=True)


def _text(found: dict[str, Any]) -> Iterator[str]:
    import pandas as pd

    languages = found["languages"] if len(found["languages"]) > 1 else {}
    if "uas" in found:
        rows = {code: row for code, row in ({"All": found} | languages).items() if "uas" in row}
        table = pd.DataFrame(rows.values(), index=list(rows))[["uas", "las", "words"]]
        yield table.rename(columns={"uas": "UAS", "las": "LAS"}).round(1).to_string()
    if "f1" not in found:
        return
    labelled = ", model-labelled" if found["model_labelled"] else ""
    yield (
        f"{found['system']} on {found['gold']}: {found['documents']:,} documents, "
        f"{found['pairs']:,} pairs{labelled}\n"
    )
    yield f"{'':<28}Precision  Recall     F1  95% interval"
    yield from _both("", found)
    yield _line("Macro, all pairs", found["macro"])
    yield from (_line(f"  {label}", row) for label, row in found["labels"].items())
    if "unseen_articles" in found:
        yield from _both("Unseen articles", found["unseen_articles"])
    for code, row in languages.items():
        yield from _both(code, row)
    yield "\nGold down, predicted across:"
    yield pd.DataFrame.from_dict(found["confusion"], orient="index").to_string()
    if kept := found.get("pruning"):
        yield (
            f"\nPruning keeps a median {kept['median_kept']:.1f}% of the candidate words. "
            f"{kept['keep_none']:.1f}% of pairs keep none, {kept['keep_over_90']:.1f}% over 90%."
        )
    if (error := found.get("link_calibration_error")) is not None:
        yield f"The probabilities of the predicted links have a calibration error of {error:.3f}."
    if pairs := found.get("minimal_pairs"):
        both = f"{pairs['both_right']:.1f}% of {pairs['pairs']:,}"
        yield f"\nMinimal pairs with both versions right: {both}"
        for name, share in (pairs["languages"] | pairs["kinds"]).items():
            yield f"  {name:<26}{share:9.1f}"
    yield from found["notes"]
    if found["unmatched"]:
        yield f"\n{found['unmatched']:,} predictions match no gold pair (--format json lists all):"
    for entry in found["unmatched_predictions"][:_SHOWN]:
        fate = "scored as wrong" if entry["scored"] else "not scored"
        yield "  {document!r}: {source!r} {label} {target!r}: {reason}; ".format(**entry) + fate


def _both(name: str, row: dict[str, Any]) -> Iterator[str]:
    if "triggers" in row:
        yield _line(f"{name}, triggers" if name else "Triggers", row["triggers"])
    for protocol, prefix in (("all pairs", ""), ("published", "published_")):
        if f"{prefix}f1" in row:
            yield _line(f"{name or 'Micro'}, {protocol}", row, prefix)


def _line(name: str, row: dict[str, Any], prefix: str = "") -> str:
    precision, recall, f1 = (row[prefix + key] for key in ("precision", "recall", "f1"))
    bounds = row.get(f"{prefix}f1_interval")
    interval = "  {:.1f} to {:.1f}".format(*bounds) if bounds else ""
    return f"{name:<28}{precision:9.1f}{recall:8.1f}{f1:7.1f}{interval}"
