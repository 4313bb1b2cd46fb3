"""Reading, writing and counting corpora. No model is loaded."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from subevent_core import formats
from subevent_core.analysis.agreement import pairwise
from subevent_core.analysis.corpus import statistics, with_corpus_words
from subevent_core.document import Document
from subevent_core.formats import corpora, pairs, predictions, writers


def measure() -> dict[str, float]:
    """Seconds for the demo corpus, and for twenty copies of it."""
    demo = [with_corpus_words(document) for document in corpora.load("demo")]
    seconds = {}
    for copies in (1, 20):
        documents = [replace(d, id=f"{d.id}-{n}") for n in range(copies) for d in demo]
        for name, case in _cases(documents).items():
            start = time.perf_counter()
            case()
            seconds[f"{name}, {len(documents)} documents"] = time.perf_counter() - start
    return seconds


def _cases(documents: list[Document]) -> dict[str, Callable[[], object]]:
    def written(format: str) -> bytes:
        return "".join(writers.write(documents, format)).encode()

    texts = [replace(document, words=()) for document in documents]
    table = pairs.write(
        pairs.Pair(d.mention(r.source).text, d.mention(r.target).text)
        for d in documents
        for r in d.relations
    )
    return {
        "write JSON Lines": partial(written, "json"),
        "write CSV": partial(written, "csv"),
        "read JSON Lines": partial(formats.read_bytes, written("json"), "a.jsonl"),
        "read CoNLL-U": partial(formats.read_bytes, written("conllu"), "a.conllu"),
        "read CSV predictions": partial(predictions.read_bytes, written("csv"), "a.csv", documents),
        "read a pair table": partial(pairs.read_bytes, table.encode(), "a.csv"),
        "corpus statistics": partial(statistics, texts),
        "agreement": partial(pairwise, {"a": texts, "b": texts}),
    }
