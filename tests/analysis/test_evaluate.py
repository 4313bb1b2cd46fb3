import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from subevent_core.analysis import metrics
from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold, articles
from subevent_core.analysis.evaluation.summary import run_summary, summary
from subevent_core.analysis.run import protocols
from subevent_core.cli import main
from subevent_core.document import COREF, PARENT_CHILD
from subevent_core.formats import jsonl, predictions
from subevent_core.scoring import scores
from tests.analysis.made_up import corpus, document, scored

TREE = "1\tDogs\t_\t_\t_\t_\t2\t{}\t_\t_\n2\tbark\t_\t_\t_\t_\t0\troot\t_\t_\n\n"


def subevent(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def figures(score):
    return pytest.approx([score.precision, score.recall, score.f1])


def reported(found, prefix=""):
    return [found[prefix + name] for name in metrics.FIGURES]


@pytest.fixture
def files(tmp_path):
    gold, predicted = corpus(4, protocol="hieve")
    (tmp_path / "gold.jsonl").write_text(jsonl.write(gold))
    (tmp_path / "a.jsonl").write_text(jsonl.write(predicted))
    (tmp_path / "a.csv").write_text(predictions.write(predicted))
    (tmp_path / "b.jsonl").write_text(jsonl.write(corpus(4, system=1)[1]))
    return tmp_path


@given(st.integers(0, 10_000), st.sampled_from(["hieve", "msubevent"]), st.booleans())
def test_scores_equal_the_reference_scorer(seed, protocol, own_mentions):
    gold, predicted = corpus(seed, protocol=protocol, own_mentions=own_mentions)
    paired = list(zip(gold, predicted, strict=True))
    runs = protocols(scored(gold, predicted)).values()
    for run, name in zip(runs, ("all-pairs", protocol), strict=True):
        assert reported(metrics.micro(run)) == figures(scores.relation_score(paired, name))


def test_a_models_figures_are_each_at_their_own_operating_point(lens):
    gold = [replace(d, protocol="hieve") for d in Gold.load("demo").documents[:2]]

    def expected(point, protocol):
        paired = [(d, lens.predict(d, protocol=point)) for d in gold]
        return figures(scores.relation_score(paired, protocol))

    found = summary(evaluate(Gold.of(gold), lens))
    assert reported(found) == expected("all-pairs", "all-pairs")
    assert reported(found, "published_") == expected("hieve", "hieve")
    assert 0 <= found["pruning"]["median_kept"] <= 100
    found = summary(evaluate(Gold.of(gold), lens, protocol="msubevent"))
    assert reported(found) == expected("msubevent", "all-pairs")
    assert reported(found, "published_") == expected("msubevent", "hieve")


def test_detection_is_scored_end_to_end(lens):
    gold = Gold.load("demo").documents[:2]
    paired = [(d, lens.predict(d.text, language=d.language)) for d in gold]
    found = summary(evaluate(Gold.of(gold), lens, detect=True, exact=True))
    assert reported(found) == figures(scores.relation_score(paired))
    assert reported(found["triggers"]) == figures(scores.mention_score(paired))
    assert "triggers" in found["languages"][gold[0].language]


def test_scores_by_language_cover_that_language_alone():
    gold, predicted = corpus(2)
    dutch = [(g, p) for g, p in zip(gold, predicted, strict=True) if g.language == "nl"]
    found = run_summary(scored(gold, predicted))["languages"]["nl"]
    assert reported(found) == figures(scores.relation_score(dutch))


def test_predictions_without_a_gold_pair_are_all_listed():
    words = ["war", "battle", "siege"]
    gold = [document("a", words, [(0, 1, PARENT_CHILD)], marked=[0, 1]), document("b", words)]
    guess = document("a", words, [(0, 1, PARENT_CHILD), (0, 2, PARENT_CHILD)])
    run = scored(gold, [guess, guess, document("c", words, [(1, 2, COREF)])])
    found = [(u.document, u.target, u.scored) for u in run.about.unmatched]
    assert sorted(found) == [
        ("a", "battle", False),
        ("a", "siege", False),
        ("a", "siege", True),
        ("c", "siege", False),
    ]
    assert reported(metrics.micro(run))[:2] == [50, 100]
    assert "1 of 2 gold documents have no predictions" in run.about.notes[0]


def test_a_table_row_with_an_unknown_id_is_counted(files):
    rows = "d0,e0,zz,COREF\nxx,e0,e1,COREF\nd0,e0,e1,COREF\n"
    (files / "odd.csv").write_text(f"document,source,target,label\n{rows}")
    result = subevent("evaluate", files / "gold.jsonl", "--predictions", files / "odd.csv")
    assert "2 predictions match no gold pair" in result.stdout
    assert "'zz'" in result.stdout


def test_csv_and_json_lines_score_alike(files):
    first, second = (
        json.loads(
            subevent(
                "evaluate", files / "gold.jsonl", "--predictions", files / name, "--format=json"
            ).stdout
        )
        for name in ("a.jsonl", "a.csv")
    )
    assert first | {"system": ""} == second | {"system": ""}
    assert first["published_f1"] > first["f1"] > 0
    assert sum(sum(row.values()) for row in first["confusion"].values()) == first["pairs"]


def test_gold_or_predictions_can_be_piped_in(files):
    gold = files / "gold.jsonl"
    for arguments in (["-", "--predictions", str(gold)], [str(gold), "--predictions", "-"]):
        result = CliRunner().invoke(
            main, ["evaluate", *arguments, "--format=json"], gold.read_text()
        )
        assert json.loads(result.stdout)["f1"] == 100


def test_saved_runs_can_be_compared_and_reported(files):
    for name in "ab":
        subevent(
            "evaluate",
            files / "gold.jsonl",
            "--predictions",
            files / f"{name}.jsonl",
            "--save",
            name,
        )
    found = json.loads(subevent("compare", "a", "b", "--format=json").stdout)
    assert found["all_pairs"]["fixed"] > 0
    assert "Micro F1" in found["published"]["scores"]
    assert "Language: Dutch" in subevent("compare", "a", "b").stdout
    subevent("report", "a", "--format=session", "--output", files / "a.zip")
    assert "<h2>Scores</h2>" in subevent("report", files / "a.zip").stdout
    missing = subevent("compare", "a", "c")
    assert (missing.exit_code, "Saved runs: b, a" in missing.stderr) == (2, True)


def test_trees_get_attachment_scores(tmp_path):
    (tmp_path / "gold.conllu").write_text(TREE.format("nsubj:pass") * 2)
    (tmp_path / "parse.conllu").write_text(TREE.format("nsubj:pass") + TREE.format("obj"))
    result = subevent(
        "evaluate",
        tmp_path / "gold.conllu",
        "--predictions",
        tmp_path / "parse.conllu",
        "--format=json",
    )
    found = json.loads(result.stdout)
    assert (found["uas"], found["las"], found["words"]) == (100, 75, 4)


def test_plain_text_is_no_gold(tmp_path):
    (tmp_path / "a.txt").write_text("It rained.")
    result = subevent("evaluate", tmp_path / "a.txt")
    assert (result.exit_code, "no gold mentions or trees" in result.stderr) == (2, True)


def test_an_article_is_seen_if_train_has_a_chunk_of_it(corpora):
    chunks = Gold.load("msubevent:da:dev").documents
    train = [path.name for path in (corpora / "msubevent/da/train").iterdir()]
    for chunk, status in zip(chunks, articles(chunks), strict=True):
        article = f"-{chunk.id.partition('_chunk')[0].rpartition('-')[2]}_chunk"
        assert (status == "seen") == any(article in name for name in train)
