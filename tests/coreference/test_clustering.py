import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import f1_score

from subevent_core.coreference import retrieval
from subevent_core.coreference.data import THREE_WAY
from subevent_core.coreference.models import ensemble
from subevent_core.coreference.models.outcome import Outcome, decide, macro_f1
from subevent_core.events import clustering
from subevent_core.events.graph import Link
from subevent_core.scoring.clusters import cluster_scores
from subevent_core.subevents.pairs import all_pairs

generators = st.integers(0, 10_000).map(np.random.default_rng)


@given(generators, st.integers(2, 25), st.floats(0.2, 0.9))
def test_clusters_are_those_of_scipys_average_linkage(generator, count, threshold):
    pairs = all_pairs(count)
    same = generator.random(len(pairs))
    ours = clustering.cluster(count, pairs, same, threshold)
    theirs = fcluster(linkage(1 - same, "average"), 1 - threshold, "distance")
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


def test_identity_is_transitive():
    found = clustering.cluster(4, np.array([[0, 1], [1, 3]]), np.array([0.9, 0.8]), 0.5)
    assert found.tolist() == [0, 0, 1, 0]


@given(generators, st.integers(2, 25), st.floats(0.1, 0.6))
def test_unscored_pairs_can_count_as_zero(generator, count, threshold):
    pairs = all_pairs(count)
    same = generator.random(len(pairs)) * (scored := generator.random(len(pairs)) < 0.6)
    sparse = clustering.cluster(
        count, pairs[scored], same[scored], threshold, counted=lambda a, b: len(a) * len(b)
    )
    assert sparse.tolist() == clustering.cluster(count, pairs, same, threshold).tolist()


def test_two_parts_of_one_whole_are_not_linked():
    wholes = np.array([[0.9, 0], [0.8, 0], [0.1, 0.1]])
    links = clustering.link(np.arange(3), all_pairs(3), wholes, 0.5)
    assert [(link.whole, link.part) for link in links] == [(0, 1), (0, 2)]


def test_a_link_that_repeats_another_or_closes_a_cycle_is_dropped():
    links = [Link(0, 1, 0.9), Link(1, 2, 0.8), Link(0, 1, 0.7), Link(2, 0, 0.6), Link(1, 1, 0.6)]
    assert clustering.acyclic(links) == links[:2]


def test_candidates_grow_with_the_story_and_hold_the_near_pairs():
    generator = np.random.default_rng(0)
    vectors = np.tile(generator.normal(size=(10, 64)), (120, 1))
    compared = retrieval.neighbours(generator.random((120, 120)))
    pairs = retrieval.candidates(vectors, np.arange(1200), np.split(np.arange(1200), 120), compared)
    assert len(pairs) <= 2 * retrieval.ARTICLES * retrieval.MENTIONS * 1200
    assert compared[*(pairs // 10).T].all() and not compared.diagonal().any()
    assert (pairs[:, 0] % 10 == pairs[:, 1] % 10).sum() == 10 * compared.sum() // 2


def test_cluster_scores_match_a_worked_example():
    # Two of three gold clusters are merged.
    scores = cluster_scores(np.repeat([0, 1, 2], [5, 2, 5]), np.repeat([0, 1], [5, 7]))
    assert scores["MUC"] == pytest.approx(200 * 9 / 19)
    assert scores["B-cubed"] == pytest.approx(200 * (16 / 21) / (1 + 16 / 21))
    assert scores["CEAF-e"] == pytest.approx(200 * (1 + 10 / 12) / 5)


@given(generators)
def test_macro_f1_is_scikit_learns(generator):
    gold, labels = generator.integers(4, size=8), generator.integers(3, size=8)
    expected = 100 * f1_score(THREE_WAY[gold], labels, average="macro")
    assert macro_f1(gold, labels) == pytest.approx(expected)


def test_a_pipeline_decides_in_two_steps_and_type_never_says_none():
    link, kind = np.log([[[0.2, 0.2, 0.2, 0.4]], [[0.055, 0.03, 0.015, 0.9]]])
    outcome = decide(np.stack([link, kind]), "pipeline", np.zeros(2))
    assert outcome.labels.tolist() == [0]
    assert outcome.three_way[0] == pytest.approx([0.33, 0.27, 0.4])
    assert decide(kind[None], "type", np.zeros(2)).labels.tolist() == [0]


def test_a_hard_vote_follows_the_majority_not_the_confident():
    unsure, sure = (Outcome.likeliest(np.array([p])) for p in ([0.4, 0.3, 0, 0.3], [0, 0, 0, 1.0]))
    assert ensemble.vote([unsure, sure, unsure]).labels.tolist() == [0]


@pytest.mark.parametrize("classes", [[0, 1, 3], [0, 1]])
def test_weights_learn_which_member_to_trust(classes):
    generator = np.random.default_rng(0)
    gold, *noise = generator.choice(classes, (3, 200))
    members = [Outcome.likeliest(np.eye(4)[own]) for own in (*noise, gold)]
    weights = ensemble.Weights(3).fit(members, THREE_WAY[gold])
    assert (weights(members).labels == THREE_WAY[gold]).all()
