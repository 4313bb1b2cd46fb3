"""The shipped models' scores, written as result files:  python -m benchmarks.accuracy [FOLDER]

It needs the corpora hieve, msubevent and texts. `long_texts` is printed and not written.
"""

import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import structs

import subevent_core
from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.summary import summary
from subevent_core.document import LANGUAGES, SUBEVENT_LABELS, Document
from subevent_core.formats import corpora
from subevent_core.lens import Lens
from subevent_core.training.experiments import results
from subevent_core.training.experiments.results import Result, Row

Values = dict[str, float]
_PAPER = {"English": 49.5, "Danish": 50.0, "Spanish": 42.7, "Turkish": 52.2, "Urdu": 52.4}


@cache
def lens(model: str) -> Lens:
    return subevent_core.load(model)


@cache
def scores(model: str, corpus: str, **how: bool) -> dict[str, Any]:
    """What `subevent evaluate CORPUS --model MODEL --format json` prints."""
    return summary(evaluate(Gold.load(corpus), lens(model), **how))  # type: ignore[arg-type]


def result(id: str, title: str, method: str, rows: dict[str, Values], paper: Values) -> Result:
    """A table whose first row has the paper's figures beside its own."""
    first, *others = (
        Row(name=name, values={k: (round(v, 1),) for k, v in values.items()})
        for name, values in rows.items()
    )
    return Result(
        id=id,
        title=title,
        method=method,
        command="python -m benchmarks.accuracy",
        hardware=results.hardware(),
        rows=(structs.replace(first, paper=paper), *others),
    )


def hieve() -> Result:
    def row(model: str, **how: bool) -> Values:
        given = scores(model, "hieve:test", **how)
        return {
            "Test, all pairs": given["f1"],
            "Test, published": given["published_f1"],
            "Test, from raw text": scores(model, "hieve:test", detect=True, **how)["f1"],
            "Dev, all pairs": scores(model, "hieve:dev", **how)["f1"],
        }

    rows = {"fast": row("fast"), "fast, path only": row("fast", path_only=True)}
    method = "F1 of subevent links on HiEve's 17 test and 17 dev articles, in single runs."
    rows["accurate"] = row("accurate")
    return result(
        "shipped-hieve", "The shipped models on HiEve", method, rows, {"Test, published": 68.9}
    )


def by_language(found: dict[str, Any], key: str) -> Values:
    return {
        name: found["languages"][c][key] for c, name in LANGUAGES.items() if c in found["languages"]
    }


def msubevent() -> Result:
    found = scores("fast", "msubevent:test")
    rows = {
        "fast, published": by_language(found, "published_f1"),
        "fast, all pairs": by_language(found, "f1"),
    }
    method = "F1 on mSubEvent's test passages with gold mentions. The paper's is its published F1."
    return result("shipped-msubevent", "The shipped model on mSubEvent", method, rows, _PAPER)


def real() -> Result:
    rows = {}
    for model, corpus in (("fast", "real:test"), ("accurate", "real:en:test")):
        rows[f"{model}, given mentions"] = by_language(scores(model, corpus), "f1")
        rows[f"{model}, from raw text"] = by_language(scores(model, corpus, detect=True), "f1")
    method = "F1 of subevent links on all pairs of the model-labelled test articles."
    return result("shipped-real", "The shipped models on real articles", method, rows, {})


def behaviour() -> list[Result]:
    found = {
        "fast": scores("fast", "behaviour:test"),
        "fast, from raw text": scores("fast", "behaviour:test", detect=True),
        "fast, path only": scores("fast", "behaviour:test", path_only=True),
        "accurate": scores("accurate", "behaviour:en:test"),
        "accurate, from raw text": scores("accurate", "behaviour:en:test", detect=True),
    }
    pairs = {name: own["minimal_pairs"] for name, own in found.items()}
    languages = {
        name: {LANGUAGES[c]: own["languages"][c] for c in LANGUAGES if c in own["languages"]}
        for name, own in pairs.items()
    }
    columns = {
        "fast": "fast",
        "fast, path only": "fast, path only",
        "accurate": "accurate, English",
    }
    kinds = {
        kind: {column: pairs[name]["kinds"][kind] for name, column in columns.items()}
        for kind in pairs["fast"]["kinds"]
    }
    method = "The share of model-labelled minimal test pairs in which both versions are right."
    return [
        result("behaviour-languages", "The behaviour suite by language", method, languages, {}),
        result("behaviour-kinds", "The behaviour suite by kind of cue", method, kinds, {}),
    ]


def links(document: Document) -> set[tuple[int, int, str]]:
    start = {mention.id: mention.start for mention in document.mentions}
    found = (r for r in document.relations if r.label in SUBEVENT_LABELS)
    return {(start[r.source], start[r.target], r.label) for r in found}


def long_texts(model: str = "fast", articles: int = 8, appended: int = 4) -> Values:
    """How many gold links the first pass keeps, and how many links survive unrelated paragraphs."""
    kept = gold = 0
    for document in corpora.load("hieve:test"):
        found = lens(model).predict(document, include_norel=True)
        listed = {(r.source, r.target) for r in found.relations}
        scored = tuple(r for r in document.relations if (r.source, r.target) in listed)
        kept += len(links(replace(document, relations=scored)))
        gold += len(links(document))
    texts = [document.text for document in corpora.load("real:en:test")]
    before = after = 0
    for first, last in pairwise(range(0, len(texts), appended + 1)[: articles + 1]):
        alone = links(lens(model).predict(texts[first]))
        before += len(alone)
        after += len(alone & links(lens(model).predict("\n\n".join(texts[first:last]))))
    return {
        "Gold links scored": 100 * kept / gold,
        "Links kept in a longer text": 100 * after / before,
    }


if __name__ == "__main__":
    for table in (*behaviour(), hieve(), real(), msubevent()):
        results.save(table, Path(sys.argv[1]) if sys.argv[1:] else None)
        print(f"{table.title}\n\n{results.markdown(table)}\n", flush=True)
    print(long_texts())
