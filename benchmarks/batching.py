"""1,000 sentences, each a document: a loop over `predict`, `predict_many` and the command."""

import tempfile
import time
from itertools import islice
from pathlib import Path

import subevent_core
from benchmarks.pipeline import timed
from subevent_core import Document, formats
from subevent_core.formats import corpora, jsonl
from subevent_core.syntax.words import with_words

COUNT = 1000


def sentences() -> list[str]:
    """Distinct sentences of the English articles."""
    articles = map(with_words, corpora.load("articles:en"))
    found = (d.excerpt(n, n + 1).text for d in articles for n in range(len(d.sentences())))
    return list(islice(dict.fromkeys(found), COUNT))


def tables() -> list[list[dict[str, str]]]:
    """The command is timed beyond its start, which is its time for one sentence."""
    lens, texts = subevent_core.load(), sentences()
    lens.predict("The storm flooded the harbour.")
    start = time.perf_counter()
    alone = [lens.predict(text) for text in texts]
    loop, start = time.perf_counter() - start, time.perf_counter()
    together = list(lens.predict_many(texts, progress=False))
    ways = {"A loop": (loop, alone), "`predict_many`": (time.perf_counter() - start, together)}
    with tempfile.TemporaryDirectory() as folder:
        seconds = []
        for count in (1, COUNT):
            given, output = Path(folder, f"{count}.jsonl"), Path(folder, f"out-{count}.jsonl")
            given.write_text(jsonl.write(Document("a", text) for text in texts[:count]), "utf-8")
            seconds.append(timed("-m", "subevent_core", "predict", str(given), f"-o{output}"))
        ways["The command"] = seconds[1] - seconds[0], list(formats.read(output))
    return [[_row(name, *way, loop, alone) for name, way in ways.items()]]


def _row(
    name: str, seconds: float, results: list[Document], loop: float, alone: list[Document]
) -> dict[str, str]:
    same = sum(
        (a.mentions, a.relations) == (b.mentions, b.relations)
        for a, b in zip(results, alone, strict=True)
    )
    return {
        "Way": name,
        "Sentences a second": f"{len(results) / seconds:.0f}",
        "Times the loop": f"{loop / seconds:.2f}",
        "Same results": f"{same:,}",
    }
