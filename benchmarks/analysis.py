"""Clicks on the Error analysis and Compare pages, and their parts, on made-up runs.

The small run has as many pairs as all of HiEve. Each case is the median of three.
"""

import os
import tempfile
import timeit
from collections.abc import Callable
from itertools import combinations
from statistics import median
from unittest.mock import patch

import numpy as np
from streamlit.testing.v1 import AppTest

from subevent_core import paths
from subevent_core.analysis import cosine, curves, metrics, slices
from subevent_core.analysis.audit import Audit
from subevent_core.analysis.comparison import compare
from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.predictions import Predictions
from subevent_core.analysis.finder import worst_slices
from subevent_core.analysis.run import Run
from subevent_core.analysis.slices.facets import facets
from subevent_core.analysis.slices.pair_rows import pair_rows, surest_first, wrong
from subevent_core.analysis.store import Store
from subevent_core.document import LABELS, Document, Mention, Relation

_TABS = ("Scores", "Slices", "Curves", "Audit")
_MENTIONS = 38  # 703 pairs a document.


def made_up_run(documents: int) -> Run:
    """A run with every facet, in which about one pair in seven is related."""
    random, gold = np.random.default_rng(0), []
    for number in range(documents):
        text, mentions = "", []
        for index, word in enumerate(f"event{n}" for n in random.integers(0, 2000, _MENTIONS)):
            text += "Then the police said that the "
            mentions.append(Mention(f"e{index}", len(text), len(text) + len(word), word))
            text += f"{word} had begun. "
        relations = [
            Relation(a.id, b.id, LABELS[random.integers(3)])
            for a, b in combinations(mentions, 2)
            if random.random() < 0.08
        ]
        document = Document(f"d{number}", text, ("en", "nl")[number % 2], topic=f"t{number % 15}")
        gold.append(document.annotated(mentions, relations))
    run = evaluate(Gold.of(gold), Predictions.match(gold, gold)).pairs()
    scores = random.dirichlet([0.2, 0.2, 0.2, 3], len(run)) + 0.5 * np.eye(4)[run["gold"]]
    pairs = run.pairs.assign(
        predicted=scores.argmax(1).astype(np.int8),
        path_length=random.integers(1, 12, len(run)).astype(np.float32),
        candidates=np.float32(100),
        kept=random.integers(0, 40, len(run)).astype(np.float32),
        **{f"p{n}": (scores[:, n] / 1.5).astype(np.float32) for n in range(len(LABELS))},
    )
    return Run(run.about, pairs, run.mentions, run.documents)


def measure() -> dict[str, float]:
    """Seconds for each case."""
    found = {}
    for documents in (97, 1000):
        run = made_up_run(documents)
        with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SUBEVENT_HOME=home):
            for name, case in _cases(run, Store()).items():
                seconds = median(timeit.repeat(case, number=1, repeat=3))
                found[f"{name}, {len(run):,} pairs"] = seconds
    return found


def _page(name: str, **parameters: str) -> Callable[[], object]:
    """The server's whole answer to a click, once the page is open."""
    app = AppTest.from_file(paths.PROJECT / "pages" / f"{name}.py", default_timeout=600)
    app.query_params.update(parameters)
    if app.run().exception:
        raise RuntimeError(app.exception[0].message)
    return app.run


def _cases(run: Run, store: Store) -> dict[str, Callable[[], object]]:
    rows, both = metrics.counted(run), compare(run, run)
    values = np.random.default_rng(0).uniform(-0.2, 1, len(run)).astype(np.float32)
    cosines, saved = cosine.Cosines.of(values), store.save(run, "run")
    part = slices.Slice({"language": ("Dutch",), "path_length": ("2", "3")}, "event1")
    return {
        "open a run": lambda: facets(store.load(saved.id)),
        "filter and search": lambda: part.rows(run),
        "scores and confusion": lambda: (metrics.score_table(run), metrics.confusion(run)),
        "list errors": lambda: list(pair_rows(run, surest_first(run, wrong(run))[:6])),
        "slices and finder": lambda: (
            slices.breakdown(run, rows, "topic"),
            worst_slices(run, rows),
        ),
        "cosine breakdown": lambda: cosine.breakdown(run, rows, cosines, run.scheme.scored),
        "curves": lambda: (curves.precision_recall(run, rows), curves.calibration(run, rows)),
        "audit": lambda: Audit(run, "predicted"),
        "match two runs": lambda: compare(run, run),
        "compare": lambda: (both.scores(rows), both.breakdown(rows, "topic"), both.changes(rows)),
        "Compare page": _page("compare", run=saved.id, other=saved.id),
    } | {f"{tab} tab": _page("error_analysis", run=saved.id, tab=tab) for tab in _TABS}
