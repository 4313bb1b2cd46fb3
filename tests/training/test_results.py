import msgspec
import pytest
from scipy import stats

from subevent_core.errors import InputError
from subevent_core.training.experiments import results
from subevent_core.training.experiments.report import coreference_tables
from subevent_core.training.experiments.results import Result, Row

RESULT = Result(
    id="trial",
    title="A trial",
    method="Made up.",
    command="subevent train trial",
    hardware=results.hardware(),
    rows=(
        Row(name="a|b", values={"F1": (50.0, 52.0, 57.0)}, paper={"F1": 60.0}),
        Row(name="one seed", values={"F1": (41.25,)}),
        Row(name="absent", paper={"F1": 66.0}),
    ),
)


def test_a_saved_result_is_listed_and_loads_unchanged():
    path = results.save(RESULT)
    assert results.files()[-1] == path
    assert results.load(path) == RESULT


def test_the_interval_is_students():
    values = RESULT.rows[0].values["F1"]
    low, high = stats.t.interval(0.95, 2, loc=53, scale=stats.sem(values))
    assert results.estimate(values).margin == pytest.approx((high - low) / 2)


def test_markdown_shows_intervals_the_paper_and_what_was_not_run():
    assert results.markdown(RESULT).splitlines() == [
        "| Model | F1 | F1, paper | Seeds |",
        "| --- | --: | --: | --: |",
        r"| a\|b | 53.0 ± 9.0 | 60 | 3 |",
        "| one seed | 41.2 |  | 1 |",
        "| absent | not run | 66 | 0 |",
    ]


@pytest.mark.parametrize("content", [b'{"format": 2}', b'{"format": 1', b"\xff", b"[]"])
def test_a_newer_or_damaged_file_is_refused_and_kept(tmp_path, content):
    (path := tmp_path / "trial.json").write_bytes(content)
    for action in (lambda: results.load(path), lambda: results.save(RESULT, tmp_path)):
        with pytest.raises(InputError, match=r"trial\.json"):
            action()
    assert path.read_bytes() == content


def test_an_id_cannot_leave_the_folder():
    with pytest.raises(InputError):
        results.save(msgspec.structs.replace(RESULT, id="../trial"))


def test_a_wide_result_becomes_tables_of_seven_columns_without_a_constant_one():
    rows = (Row(name="x", values={f"m{n}": (1.0,) for n in range(8)}),)
    tables = results.markdown(msgspec.structs.replace(RESULT, rows=rows)).split("\n\n")
    assert [table.splitlines()[0].count("|") - 1 for table in tables] == [7, 3]


def test_a_result_whose_rows_are_not_models_is_a_table_too():
    table = results.markdown(msgspec.structs.replace(RESULT, row_label="Kind of cue"))
    assert table.startswith("| Kind of cue |")


def test_a_coreference_table_is_saved_under_its_recipe_with_the_runs_setting(home):
    save = coreference_tables(recipe="coreference-graph", setting="On dev.", device="cpu")
    save("trial", "stories", "F1.", {"ECB+": {"CoNLL": 70.0}})
    saved = results.load(home / "results" / "coreference-trial.json")
    assert (saved.title, saved.method) == ("Dutch coreference: stories", "On dev. F1.")
    assert saved.command == "subevent train coreference-graph"
    assert saved.rows == (Row(name="ECB+", values={"CoNLL": (70.0,)}),)
