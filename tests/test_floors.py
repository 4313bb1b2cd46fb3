"""The shipped models must not get worse. Each floor lies a little under the score on dev."""

import pytest

import subevent_core
from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.summary import summary
from subevent_core.formats.corpora import load


def scores(lens, corpus, most=None, **how):
    documents = sorted(load(corpus), key=lambda document: len(document.text))
    return summary(evaluate(Gold.of(documents[:most]), lens, **how))


def test_fast_reads_the_cues_of_the_behaviour_suite(lens):
    found = scores(lens, "behaviour:dev")["minimal_pairs"]
    assert found["both_right"] > 75
    assert min(found["languages"].values()) > 55


def test_accurate_reads_them_too():
    lens = subevent_core.load("accurate", device="cpu")
    assert scores(lens, "behaviour:en:dev")["minimal_pairs"]["both_right"] > 85


@pytest.mark.parametrize(("corpus", "floor"), [("hieve:dev", 25), ("real:dev", 62)])
def test_fast_finds_the_links_of_short_real_articles_from_raw_text(lens, corpora, corpus, floor):
    found = scores(lens, corpus, 8, detect=True)
    assert found["f1"] > floor
    assert found["triggers"]["f1"] > 78
