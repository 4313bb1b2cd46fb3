from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from subevent_core.analysis import metrics, slices
from subevent_core.analysis.audit import audit
from subevent_core.analysis.comparison import compare
from subevent_core.analysis.finder import worst_slices
from subevent_core.analysis.run import SUBEVENTS, protocols
from subevent_core.analysis.slices import Slice
from subevent_core.analysis.slices.facets import facets, outcome
from subevent_core.analysis.slices.pair_rows import pair_rows
from subevent_core.document import CHILD_PARENT, COREF, LABELS, NOREL, PARENT_CHILD, mirrored
from subevent_core.errors import InputError
from tests.analysis.made_up import corpus, document, scored, table_run

SEEDS = st.integers(0, 10_000)


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        (PARENT_CHILD, CHILD_PARENT, "Wrong direction"),
        (CHILD_PARENT, COREF, "Confused with COREF"),
        (COREF, PARENT_CHILD, "Confused with COREF"),
        (NOREL, PARENT_CHILD, "False positive"),
        (PARENT_CHILD, NOREL, "False negative"),
        (COREF, NOREL, "Missed COREF"),
        (COREF, COREF, "True negative"),
    ],
)
def test_types_of_error(gold, predicted, expected):
    assert outcome(SUBEVENTS, gold, predicted) == expected


@given(SEEDS)
def test_facets_and_search_combine(seed):
    run = scored(*corpus(seed))
    wanted = {"language": ("Dutch",), "sentence_distance": ("1", "3 to 5"), "same_trigger": ("no",)}
    expected = [
        p.row
        for p in pair_rows(run, range(len(run)))
        if p.language == "nl"
        and int(p.b.id[1:]) - int(p.a.id[1:]) in (1, 3, 4, 5)
        and p.a.text.lower() != p.b.text.lower()
        and "storm" in (p.a.text + p.b.text).lower()
    ]
    assert list(Slice(wanted, "STORM be").rows(run)) == expected


def test_search_is_no_pattern_and_an_unknown_facet_matches_nothing():
    run = table_run(0)
    assert not Slice(search=".*(").mask(run).any()
    assert not Slice({"path_length": ("2",)}).mask(run).any()


@given(SEEDS)
def test_each_row_of_a_breakdown_is_the_f1_of_its_slice(seed):
    run = table_run(seed)
    table = slices.breakdown(run, np.arange(len(run)), "word_distance")
    assert table["pairs"].sum() == len(run)
    for value, row in table.iterrows():
        rows = Slice({"word_distance": (value,)}).rows(run)
        expected = f1_score(
            run["gold"][rows], run["predicted"][rows], labels=[0, 1], average="micro"
        )
        assert row["f1"] == pytest.approx(100 * expected)


def test_the_finder_finds_a_planted_weakness_and_skips_tiny_ones():
    random, size = np.random.default_rng(0), 4000
    topic, distance = random.choice(["sport", "war", "law"], size), random.integers(1, 60, size)
    group = random.integers(1, 40, size)
    topic[:6], topic[6:46], group[6:46] = "tiny", "one", 0
    right = np.where((topic == "war") & (distance > 50), 0.2, 0.9)
    right[:46] = 0
    predicted = np.where(random.random(size) < right, PARENT_CHILD, NOREL)
    run = table_run(
        0,
        size,
        topic=topic,
        word_distance=distance,
        group=group,
        gold=PARENT_CHILD,
        predicted=predicted,
    )
    found = worst_slices(run, np.arange(size))
    assert found[0].slice == Slice({"topic": ("war",), "word_distance": ("51 to 100",)})
    assert found[0].f1 == pytest.approx(metrics.micro(run, found[0].slice.rows(run))["f1"])
    assert not any(f.slice.values.get("topic") in (("tiny",), ("one",)) for f in found)


@given(st.lists(st.sampled_from(LABELS), min_size=10, max_size=10))
def test_the_audit_equals_a_search_of_all_triples(labels):
    pairs = list(combinations(range(5), 2))
    label = dict(zip(pairs, labels, strict=True))
    run = scored(*[[document("d", "abcde", [(*pair, label[pair]) for pair in pairs])]] * 2)
    label |= {(b, a): mirrored(label[a, b]) for a, b in pairs}
    rules = {
        (PARENT_CHILD, PARENT_CHILD): ("Broken transitivity", PARENT_CHILD),
        (COREF, PARENT_CHILD): ("Clash with COREF", PARENT_CHILD),
        (PARENT_CHILD, COREF): ("Clash with COREF", PARENT_CHILD),
        (COREF, COREF): ("COREF not transitive", COREF),
    }
    expected = {}
    for a, b, c in permutations(range(5), 3):
        kind, implied = rules.get((label[a, b], label[b, c]), (None, label[a, c]))
        if implied != label[a, c]:
            expected.setdefault((kind, pairs.index((min(a, c), max(a, c)))), set()).add(b)
    for cycle in nx.simple_cycles(nx.DiGraph([p for p in label if label[p] == PARENT_CHILD])):
        for ends in nx.utils.pairwise(cycle, cyclic=True):
            expected["Cycle", pairs.index(tuple(sorted(ends)))] = {None}
    found = audit(run, "predicted")
    flagged = {(kind, row) for kind, mask in found.problems.items() for row in mask.nonzero()[0]}
    assert flagged == set(expected)
    assert all(found.through(*problem) in thirds for problem, thirds in expected.items())


@given(SEEDS, st.booleans())
def test_a_comparison_keeps_each_runs_own_scores(seed, own_mentions):
    gold, first = corpus(seed, protocol="hieve", own_mentions=own_mentions)
    second = corpus(seed, own_mentions=own_mentions, system=1)[1]
    runs = scored(gold, first), scored(gold[::-1], second)
    for name, both in compare(*runs).protocols().items():
        rows = metrics.counted(both.first)
        found = both.scores(rows).loc["Micro F1", ["first", "second"]]
        assert list(found) == pytest.approx([metrics.micro(protocols(r)[name])["f1"] for r in runs])
        errors, changes = [sum(r["gold"] != r["predicted"]) for r in runs], both.changes(rows)
        assert errors[0] - errors[1] == len(changes["Fixed"]) - len(changes["Broken"])
        assert not both.notes


def test_the_bootstrap_is_paired():
    """A small steady gain is significant, though each run's own interval is wide."""
    group, place = np.divmod(np.arange(2000), 100)
    first, second = (
        table_run(
            0,
            2000,
            group=group,
            gold=PARENT_CHILD,
            predicted=np.where(place < 4 * group + gain, PARENT_CHILD, NOREL),
        )
        for gain in (5, 7)
    )
    rows = np.arange(2000)
    found = compare(first, second).scores(rows).loc["Recall"]
    assert list(found[["difference_low", "difference_high"]]) == pytest.approx([2, 2])
    assert found["p"] < 0.01
    assert metrics.micro(first)["recall_high"] > found["second"]
    assert compare(first, first).scores(rows)["p"]["Recall"] == 1


@pytest.mark.parametrize("documents", [3, 50])
def test_a_slice_within_one_document_has_no_interval_or_p(documents):
    group, rows = np.arange(1000) % documents, np.arange(1000)
    topic = np.select([group == 0, group < 3], ["one", "two"], "rest")
    run = table_run(0, 1000, group=group, topic=topic)
    other = table_run(0, 1000, group=group, topic=topic, predicted=PARENT_CHILD)
    lows = slices.breakdown(run, rows, "topic")["f1_low"]
    for found in (lows, compare(run, other).breakdown(rows, "topic")["p"]):
        assert list(found[["one", "two"]].isna()) == [True, False]


def test_runs_that_overlap_in_part_or_not_at_all():
    gold, predicted = corpus(0)
    both = compare(scored(gold[:4], predicted[:4]), scored(gold[2:], predicted[2:]))
    assert facets(both.first)["document"].values == ("d2", "d3")
    assert both.notes[0].startswith("Left out")
    with pytest.raises(InputError, match="share no pair"):
        compare(scored(gold[:2], predicted[:2]), scored(gold[2:], predicted[2:]))
