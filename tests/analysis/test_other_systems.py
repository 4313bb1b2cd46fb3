import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from subevent_core import formats
from subevent_core.analysis import disagreement, metrics
from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.predictions import Predictions
from subevent_core.analysis.store import Store
from subevent_core.cli import main
from subevent_core.document import CHILD_PARENT, COREF, NOREL, PARENT_CHILD
from subevent_core.errors import InputError
from subevent_core.formats import jsonl, predictions
from subevent_core.formats.annotation.closure import closed
from tests.analysis.made_up import corpus, document, scored

WORDS = ["war", "battle", "shot", "fight"]
DRAWN = document("war", WORDS, [(0, 1, PARENT_CHILD), (1, 2, PARENT_CHILD), (1, 3, COREF)])
OTHER = document("war", WORDS, [(0, 1, PARENT_CHILD, 0.8), (1, 2, CHILD_PARENT), (0, 3, COREF)])


def loaded(gold, predicted):
    return evaluate(Gold.of([gold]), Predictions.match([gold], [predicted])).pairs()


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, one in (("a", DRAWN), ("b", OTHER)):
        (tmp_path / f"{name}.jsonl").write_text(jsonl.write([one]))
        (tmp_path / f"{name}.csv").write_text(predictions.write([one]))
    return lambda *arguments: CliRunner().invoke(main, arguments)


@pytest.mark.parametrize("predicted", [DRAWN, closed(DRAWN)], ids=["as drawn", "closed"])
def test_a_perfect_prediction_scores_100_against_direct_links(predicted):
    found = loaded(DRAWN, predicted)
    assert metrics.micro(found)["f1"] == 100
    assert "leaves out 3 relations" in found.about.notes[0]


def test_gold_that_is_known_not_to_be_closed_is_left_alone():
    found = loaded(replace(DRAWN, protocol="msubevent"), closed(DRAWN))
    assert metrics.micro(found)["precision"] == pytest.approx(100 * 2 / 5)


@pytest.mark.parametrize("row", ["peace,e0,e1,COREF", "war,x,y,COREF"])
def test_a_file_in_which_nothing_matches_is_refused_and_not_saved(run, tmp_path, row):
    (tmp_path / "wrong.csv").write_text(f"document,source,target,label\n{row}\n")
    done = run("evaluate", "a.jsonl", "--predictions", "wrong.csv", "--save", "wrong")
    assert (done.exit_code, Store().runs()) == (2, [])
    assert "none of its predictions matches" in done.stderr


def test_a_table_of_relations_is_not_taken_for_documents():
    table = predictions.write([replace(DRAWN, id="text")]).encode()
    with pytest.raises(InputError, match="holds relations"):
        formats.read_bytes(table, "text.csv")


def test_a_system_that_finds_no_links_is_scored():
    assert metrics.micro(scored([DRAWN], [document("war", WORDS)]))["recall"] == 0


@pytest.mark.parametrize("first", ["a.jsonl", "a.csv"])
@pytest.mark.parametrize("second", ["b.jsonl", "b.csv"])
def test_two_files_are_compared_without_gold(run, first, second):
    found = json.loads(run("compare", first, second, "--format", "json").stdout)
    rows = [(d["source"], d["target"], d["first"], d["second"]) for d in found["differences"]]
    assert (found["agreed"], rows) == (
        1,
        [
            ("war", "fight", NOREL, COREF),
            ("battle", "shot", PARENT_CHILD, CHILD_PARENT),
            ("battle", "fight", COREF, NOREL),
        ],
    )


def test_a_table_of_ids_needs_its_documents(run, tmp_path):
    (tmp_path / "ids.csv").write_text("document,source,target,label\nwar,e1,e0,CHILD-PARENT\n")
    assert "no mention in common" in run("compare", "a.csv", "ids.csv").stderr
    assert "Links in both: 1." in run("compare", "a.csv", "ids.csv", "--texts", "a.jsonl").stdout
    assert 'run "typo" was not found' in run("compare", "a.csv", "typo").stderr


@pytest.mark.parametrize("seed", range(5))
def test_the_differences_are_the_errors_of_one_against_the_other(seed):
    gold, predicted = corpus(seed, protocol="msubevent", own_mentions=True)
    both = scored(gold, predicted)
    found = disagreement.between(gold, predicted[::-1])
    assert len(found.differences) == (both["gold"] != both["predicted"]).sum()
