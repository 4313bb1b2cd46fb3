import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subevent_core.document import Document, Mention, Relation
from subevent_core.subevents.decoding import CHILD, NONE, PARENT, SAME, OperatingPoint, decode
from subevent_core.subevents.hierarchy import Hierarchy
from subevent_core.subevents.pairs import all_pairs
from subevent_core.training.relations.calibration import _THRESHOLDS, Scored, choose_point, score_at
from tests import synthetic


def sure(label, probability=0.9):
    row = np.zeros(4)
    row[NONE] = 1 - probability
    row[label] += probability
    return row


def letters(*relations):
    mentions = [Mention(letter, 2 * n, 2 * n + 1, letter) for n, letter in enumerate("abcde")]
    return Document("d", "a b c d e").annotated(mentions, [Relation(*r) for r in relations])


@given(synthetic.seeds, st.integers(2, 12), st.floats(0.1, 0.6))
def test_any_scores_decode_to_a_closed_hierarchy_without_cycles(seed, mentions, threshold):
    pairs = all_pairs(mentions)
    probabilities = np.random.default_rng(seed).dirichlet([0.4] * 4, len(pairs))
    labels = decode(pairs, probabilities, OperatingPoint(threshold=threshold))
    within = nx.DiGraph()
    within.add_edges_from(pairs[(labels == PARENT) | (labels == SAME)].tolist())
    within.add_edges_from(pairs[(labels == CHILD) | (labels == SAME)][:, ::-1].tolist())
    closed = nx.transitive_closure(within, reflexive=None)
    assert set(closed.edges) == set(within.edges)


def test_the_weakest_link_of_a_cycle_gives_way():
    probabilities = np.stack([sure(PARENT), sure(CHILD, 0.6), sure(PARENT, 0.95)])
    labels = decode(all_pairs(3), probabilities, OperatingPoint(threshold=0.3))
    assert labels.tolist() == [PARENT, PARENT, PARENT]


def test_only_a_strong_link_nests_one_sibling_in_another():
    for probability, label in ((0.35, NONE), (0.45, PARENT)):
        probabilities = np.stack([sure(PARENT), sure(PARENT), sure(PARENT, probability)])
        assert decode(all_pairs(3), probabilities, OperatingPoint(threshold=0.3))[2] == label


def test_a_part_of_one_whole_joins_an_unrelated_one_only_by_a_link_nearly_as_strong():
    for probability, label in ((0.35, NONE), (0.8, PARENT)):
        probabilities = np.stack([sure(NONE), sure(PARENT, probability), sure(PARENT)])
        assert decode(all_pairs(3), probabilities, OperatingPoint(threshold=0.3))[1] == label


def test_coreferent_mentions_share_their_links():
    probabilities = np.stack([sure(SAME), sure(PARENT), sure(PARENT, 0.3)])
    assert decode(all_pairs(3), probabilities, OperatingPoint()).tolist() == [
        SAME,
        PARENT,
        PARENT,
    ]
    alone = decode(all_pairs(3), probabilities, OperatingPoint(hierarchy=False))
    assert alone.tolist() == [SAME, PARENT, NONE]


def test_a_hierarchy_merges_mentions_and_leaves_out_implied_links():
    hierarchy = Hierarchy.of(
        letters(
            ("a", "d", "COREF"),
            ("a", "b", "PARENT-CHILD"),
            ("b", "c", "PARENT-CHILD"),
            ("c", "d", "CHILD-PARENT"),
        )
    )
    assert [[m.id for m in event] for event in hierarchy.events] == [
        ["a", "d"],
        ["b"],
        ["c"],
        ["e"],
    ]
    assert [entry[:2] for entry in hierarchy.outline()] == [(0, 0), (1, 1), (2, 2)]


def test_gold_with_a_cycle_still_has_an_outline():
    cycle = letters(
        ("a", "b", "PARENT-CHILD"), ("b", "c", "PARENT-CHILD"), ("a", "c", "CHILD-PARENT")
    )
    assert [event for _, event, _ in Hierarchy.of(cycle).outline()] == [0, 1, 2, 0]


def test_calibration_undoes_overconfidence_and_keeps_precision_above_recall():
    generator, dev, pairs = np.random.default_rng(0), [], all_pairs(2)
    for _ in range(300):
        scores = generator.normal([0, 0, 0, 1.5], 1.5)
        label = generator.choice(
            ["PARENT-CHILD", "CHILD-PARENT", "COREF", "NOREL"],
            p=np.exp(scores) / np.exp(scores).sum(),
        )
        dev.append(Scored(letters(("a", "b", label)), pairs, 2 * scores[None]))
    point = choose_point(dev, "all-pairs", "main")
    score = score_at(dev, point, "all-pairs")
    assert abs(point.temperature - 2) < 0.4
    assert score.precision >= score.recall > 0


@pytest.mark.parametrize("shift", [-12, 0, 12])
def test_a_weak_model_gets_a_threshold_that_finds_links_and_is_not_on_the_edge(shift):
    generator, dev = np.random.default_rng(0), []
    for number in range(400):
        label = "PARENT-CHILD" if generator.random() < 0.05 or not number else "NOREL"
        scores = generator.normal([shift + 9 * (number == 0), -20, -20, 0], 0.3)
        dev.append(Scored(letters(("a", "b", label)), all_pairs(2), scores[None]))
    point = choose_point(dev, "all-pairs", "main")
    assert _THRESHOLDS[0] < point.threshold < _THRESHOLDS[-1]
    assert score_at(dev, point, "all-pairs").f1 > 7
