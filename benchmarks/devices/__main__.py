"""Run each path on the CPU and on the device, print a table, and exit with 1 if any differs."""

import os
import time
import traceback
from contextlib import chdir, nullcontext
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import click
import numpy as np
import transformers

from benchmarks.devices import encoders, paths
from benchmarks.pipeline import report
from subevent_core.document import Document, Mention
from subevent_core.errors import LensError
from subevent_core.formats import corpora
from subevent_core.nn import hardware
from subevent_core.syntax.words import with_words
from subevent_core.training.experiments import results

#: News has about one event in so many words. A random encoder finds none, so they are given.
_WORDS_AN_EVENT = 10


@click.command()
@click.argument("device", default="cuda")
@click.option("--quick", is_flag=True, help="Thin encoders and few texts. The times mean nothing.")
def main(device: str, quick: bool) -> None:
    """Compare DEVICE with the CPU. Given `cpu`, the CPU plays the GPU, with a GPU's batches."""
    try:
        click.echo(results.hardware(hardware.choose_device(device)))
    except LensError as error:
        raise click.ClickException(str(error)) from None
    transformers.logging.disable_progress_bar()
    gold = list(islice(corpora.load("demo:en"), 1 if quick else 4))
    articles = [report(400, skip) for skip in range(1 if quick else 200)]
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        patch.dict(os.environ, SUBEVENT_HOME=str(Path(folder, "home"))),
    ):
        encoders.build(Path(folder), [*articles, *(d.text for d in gold)], thin=quick)
        cpu = paths.Role("cpu", "float32", gold)
        cpu.gold = [cpu.fast.parse(document) for document in gold]
        paths.write_training_files(cpu.gold)
        other = paths.Role(device, "auto", cpu.gold)
        rows = [_compared(check, cpu, other) for check in paths.checks()]
        click.echo(f"\n{results.markdown_table(rows)}\n")
        rate = _rate(device, articles)
    click.echo(f"`fast` in bulk: {rate:.1f} articles of 400 words a second.")
    raise SystemExit(any(row["Result"] != "agrees" for row in rows))


def _compared(check: paths.Check, cpu: paths.Role, other: paths.Role) -> dict[str, str]:
    as_gpu = patch.object(hardware, "ON_CPU", hardware.ON_GPU)
    row = {"Path": check.name, "Allowed": f"{check.allowed:g}"}
    found: list[Any] = []
    try:
        for name, role in (("CPU, s", cpu), ("Device, s", other)):
            with as_gpu if role is other and role.device == "cpu" else nullcontext():
                start = time.perf_counter()
                found.append(np.asarray(check.run(role), dtype=float))
                row[name] = f"{time.perf_counter() - start:.2f}"
        difference = np.abs(found[0] - found[1]).mean()
    except Exception:  # One run should show every path that fails.
        traceback.print_exc()
        return row | {"CPU, s": "", "Device, s": "", "Difference": "", "Result": "FAILS"}
    result = "agrees" if difference <= check.allowed else "DIFFERS"
    return row | {"Difference": f"{difference:.1e}", "Result": result}


def _rate(device: str, articles: list[str]) -> float:
    """Articles a second. Their words and trees are found on the clock, their mentions given."""
    lens, documents = paths.loaded("fast", device, None), []
    for text in articles:
        words = enumerate(with_words(Document("a", text)).words[::_WORDS_AN_EVENT])
        mentions = (Mention(f"e{n}", word.start, word.end, word.text) for n, word in words)
        documents.append(Document("a", text).annotated(mentions))
    lens.predict(documents[0])
    start = time.perf_counter()
    count = sum(1 for _ in lens.predict_many(documents, progress=False))
    return count / (time.perf_counter() - start)


main()
