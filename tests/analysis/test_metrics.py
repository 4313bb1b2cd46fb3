import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from subevent_core.analysis import curves, metrics
from subevent_core.analysis.pair_table import run_from_table
from subevent_core.analysis.run import SUBEVENTS, Scheme, bootstrap, published
from subevent_core.errors import InputError
from tests.analysis.made_up import corpus, scored, table_run

SEEDS = st.integers(0, 10_000)
TYPES = Scheme(
    ("IDENTITY", "PART-WHOLE", "NONE"), ("IDENTITY", "PART-WHOLE"), "NONE", same="IDENTITY"
)
BINARY = Scheme(("YES", "NO"), ("YES",), "NO")


def assert_equals_scikit_learn(run):
    table, labels = metrics.score_table(run), run.scheme.labels
    chosen = [labels.index(label) for label in run.scheme.scored]
    cases = {"Micro": (chosen, "micro"), "Macro": (chosen, "macro")}
    cases |= {label: ([index], "micro") for index, label in enumerate(labels)}
    for name, (indices, average) in cases.items():
        expected = reference.precision_recall_fscore_support(
            run["gold"],
            run["predicted"],
            labels=indices,
            average=average,
            sample_weight=run["weight"],
            zero_division=0,
        )
        assert list(table.loc[name, list(metrics.FIGURES)] / 100) == pytest.approx(expected[:3])


@given(SEEDS, st.sampled_from([1, 2, 5, 200]), st.sampled_from([SUBEVENTS, TYPES]))
def test_scores_and_confusion_equal_scikit_learn(seed, size, scheme):
    run = table_run(seed, size, scheme)
    assert_equals_scikit_learn(run)
    labels = range(len(scheme.labels))
    expected = reference.confusion_matrix(run["gold"], run["predicted"], labels=labels)
    assert (metrics.confusion(run) == expected).all(axis=None)


@pytest.mark.parametrize("protocol", ["hieve", "msubevent"])
def test_published_scores_equal_scikit_learn_with_weights(protocol):
    run = published(scored(*corpus(1, protocol=protocol)))
    assert len(set(run["weight"])) > 1
    assert_equals_scikit_learn(run)


def test_the_interval_is_that_of_resampling_whole_documents():
    groups = np.repeat(np.arange(30), 20)
    run = table_run(
        0, 600, BINARY, group=groups, gold="YES", predicted=np.where(groups % 2, "YES", "NO")
    )
    drawn = np.random.default_rng(1).integers(0, 30, (5000, 30))
    expected = np.percentile(100 * (drawn % 2).mean(1), [2.5, 97.5])
    found = metrics.micro(run)
    assert [found["recall_low"], found["recall_high"]] == pytest.approx(expected, abs=3.5)


def test_bundling_many_groups_keeps_the_width_of_the_interval():
    size = 3 * bootstrap.MAX_UNITS
    predicted = np.repeat(["YES", "NO"], size // 2)
    found = metrics.micro(
        table_run(0, size, BINARY, group=range(size), gold="YES", predicted=predicted)
    )
    width = 2 * 1.96 * 100 * np.sqrt(0.25 / size)
    assert found["recall_high"] - found["recall_low"] == pytest.approx(width, rel=0.15)


def test_one_document_gives_no_interval():
    assert np.isnan(metrics.micro(table_run(0, group="only"))["f1_low"])


@given(SEEDS, st.integers(1, 99))
def test_a_point_of_the_curve_is_the_score_of_thresholding(seed, step):
    run, threshold = table_run(seed, 100), step / 100
    links = run.probabilities[:, :2]
    predicted = np.where(links.max(1) >= threshold, links.argmax(1), 3)
    expected = reference.precision_recall_fscore_support(
        run["gold"], predicted, labels=[0, 1], average="micro", zero_division=0
    )
    point = curves.precision_recall(run, np.arange(100)).loc[threshold].fillna(0)
    assert list(point / 100) == pytest.approx(expected[:3])
    mistaken = (predicted != run["gold"]) & ((predicted < 2) | (run["gold"] < 2))
    assert (curves.errors_at(run, threshold) == mistaken).all()


def test_calibration_equals_scikit_learn():
    run = table_run(3, 2000, BINARY)
    correct, probability = calibration_curve(run["gold"] == 0, run["p0"], n_bins=10)
    bins = curves.calibration(run, np.arange(2000))
    assert list(bins.correct) == pytest.approx(correct)
    assert list(bins.probability) == pytest.approx(probability)
    gap = np.average(abs(correct - probability), weights=bins.pairs)
    assert bins.error == pytest.approx(100 * gap)


@pytest.mark.parametrize(
    ("change", "probabilities", "message"),
    [
        ({"gold": "MAYBE"}, None, 'row 1: gold label "MAYBE" is unknown'),
        ({}, [[0.2, 0.3, 0.5]], "shape"),
        ({}, [[1.2, 0.3]], "from 0 to 1"),
    ],
)
def test_a_bad_table_is_refused(change, probabilities, message):
    row = {"mention_a": "a", "mention_b": "b", "gold": "YES", "predicted": "NO"} | change
    with pytest.raises(InputError, match=message):
        run_from_table([row], BINARY, probabilities=probabilities)
