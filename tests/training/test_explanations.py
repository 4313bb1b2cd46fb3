"""The measures of a model's explanations."""

import json
from itertools import combinations

import pytest
from click.testing import CliRunner

from subevent_core.cli import main
from subevent_core.formats import corpora
from subevent_core.formats.corpora import minimal
from subevent_core.subevents.alignment import WhatIf
from subevent_core.training.experiments import explanations, results
from subevent_core.training.relations.contrasts import cue_words

PAIR = minimal.parse(
    "before ## {During||Years before} the violent winter [storm:1], huge waves [flooded:2] the "
    "old quay and most of the streets behind it. ## 1>2 ## -",
    "storm",
    "en",
)


def test_the_cue_is_what_the_other_version_lacks(lens):
    linked, apart = map(lens.prepare, PAIR.versions)
    assert cue_words(linked, apart) == {0}
    assert cue_words(apart, linked) == {0, 1}


@pytest.mark.parametrize(("hits", "total", "drawn"), [(2, 7, 3), (0, 4, 3), (1, 2, 3), (0, 0, 3)])
def test_chance_is_the_share_of_all_draws_that_hit(hits, total, drawn):
    draws = [any(n < hits for n in draw) for draw in combinations(range(total), min(drawn, total))]
    assert explanations._by_chance(hits, total, drawn) == pytest.approx(sum(draws) / len(draws))


def test_the_loss_is_what_hiding_the_kept_words_does(lens, monkeypatch):
    monkeypatch.setattr(corpora, "load", lambda _: [PAIR.linked])
    result = explanations.hiding(lens, "storm", sample=1, best=1)
    link = lens.explain(PAIR.linked, "e1", "e2")
    what_if = WhatIf(hide=frozenset(link.words_with("kept")))
    left = lens.explain(PAIR.linked, "e1", "e2", what_if=what_if).probabilities[link.label]
    lost = {row.name: row.values["Points lost, 1 links"][0] for row in result.rows}
    assert len(lost) == 4
    assert len(explanations.hiding(lens, "storm", best=0).rows) == 3
    assert lost["Kept by transport"] == pytest.approx(100 * (link.probability - left), abs=0.5)


def test_the_command_saves_a_result_for_the_experiments_page(lens, monkeypatch):
    monkeypatch.setattr("subevent_core.load", lambda *_, **__: lens)
    done = CliRunner().invoke(main, "explain behaviour:en:dev --measure cues --sample 1".split())
    saved = results.load(results.files()[-1])
    assert json.loads(done.stdout)["id"] == saved.id == "explanations-cues-fast"
    assert all(0 <= value <= 100 for [value] in saved.rows[0].values.values())
