import dataclasses
from unittest.mock import patch

import networkx as nx
import numpy as np
import ot
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.reference import Reference
from subevent_core import InputError
from subevent_core.nn import hardware
from subevent_core.subevents import pruning, scoring, sinkhorn, transport
from subevent_core.subevents.pairs import all_pairs
from subevent_core.subevents.settings import PRESETS, Pruning
from tests import synthetic

LEARNED = {"pruning": Pruning(equations="learned"), "oriented": True, "clashes": True}
LEARNED |= {"support": True}
SETTINGS = [
    LEARNED["pruning"],
    *PRESETS.values(),
    Pruning(regularisation=0.01, nil_mass=0.5),
    Pruning(anchors="events"),
    Pruning(syntax=False),
    Pruning(semantics=False),
    Pruning(keep="random"),
    Pruning(keep="nearest"),
    replace(PRESETS["paper"], syntax=False, semantics=False),
]


def problems(seed, settings):
    scorer = synthetic.scorer(seed, synthetic.document(seed), **LEARNED)
    for block, compared in scorer.blocks(all_pairs(6), settings):
        for solved in transport.solve(block, compared, settings):
            for index in range(len(solved.pairs)):
                rows, columns = solved.row_mass[index] > 0, solved.column_mass[index] > 0
                a, b = solved.row_mass[index][rows], solved.column_mass[index][columns]
                cost, shares = (
                    t[index][columns][:, rows].T for t in (solved.cost, solved.solution.shares)
                )
                yield [t.double().numpy() for t in (a, b, cost, shares * a[:, None])]


def tree_of(scorer):
    tree = nx.empty_graph(len(scorer.document.words))
    tree.add_edges_from((w, h) for w, h in enumerate(scorer.layout.tree.heads) if h >= 0)
    return tree


@given(synthetic.seeds, st.sampled_from(SETTINGS))
def test_plans_sum_to_their_marginals(seed, settings):
    for a, b, _, plan in problems(seed, settings):
        assert np.allclose(plan.sum(1), a, atol=1e-6)
        assert np.abs(plan.sum(0) - b).sum() < 1.01 * sinkhorn.TOLERANCE


@pytest.mark.parametrize("preset", ["default", "paper", "learned"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_plans_are_those_of_pot(seed, preset):
    settings = PRESETS.get(preset, LEARNED["pruning"])
    found = list(problems(seed, settings))
    assert found
    for a, b, cost, plan in found:
        b = b * a.sum() / b.sum()
        expected = ot.sinkhorn(a, b, cost, settings.regularisation, numItermax=20_000, stopThr=1e-6)
        assert np.abs(plan - expected).sum() < 5e-3


def test_the_paper_preset_uses_the_printed_equations():
    scorer = synthetic.scorer(5, synthetic.document(5))
    [(block, compared)] = scorer.blocks(np.array([[0, 5]]), PRESETS["paper"])
    [solved] = transport.solve(block, compared, PRESETS["paper"])
    rows, columns = solved.rows[0], solved.columns[0]
    steps = [nx.shortest_path_length(tree_of(scorer), e) for e in scorer.layout.events[[0, 5]]]
    syntax = torch.tensor([max(d[w] for d in steps) for w in range(len(compared))]).double()
    targets = torch.cat([scorer.vectors[columns], scorer.vectors[columns].mean(0, keepdim=True)])
    scores = torch.cat([syntax[columns], syntax[rows].mean()[None]])
    assert len(rows) + len(columns) == len(scorer.document.words)
    assert torch.allclose(solved.row_mass[0], syntax[rows].softmax(0))
    assert torch.allclose(solved.column_mass[0], scores.softmax(0))
    assert torch.allclose(solved.cost[0].float(), torch.cdist(targets, scorer.vectors[rows]))


@given(synthetic.seeds)
def test_the_learned_cost_keeps_the_words_that_may_decide_and_no_others(seed):
    scorer = synthetic.scorer(seed, synthetic.document(seed), **LEARNED)
    settings = LEARNED["pruning"]
    [(block, compared)] = scorer.blocks(np.array([[0, 5]]), settings)
    rows = transport.candidates(block, settings)
    cues = rows & (torch.arange(rows.size(1)) % 3 == 0)
    cues &= cues.cumsum(1) <= 8
    assume(0 < cues.sum() < 0.9 * rows.sum())
    block = dataclasses.replace(block, relevance=torch.where(cues, 6.0, -12.0))
    kept, _ = pruning.choose(block, transport.solve(block, compared, settings), settings)
    assert torch.equal(kept, cues)


def test_a_head_without_a_learned_cost_says_so():
    scorer, settings = synthetic.scorer(5, synthetic.document(5)), LEARNED["pruning"]
    [(block, compared)] = scorer.blocks(np.array([[0, 5]]), settings)
    with pytest.raises(InputError, match="no learned cost"):
        list(transport.solve(block, compared, settings))


def test_a_plan_that_did_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(sinkhorn, "MAX_ITERATIONS", 5)
    torch.manual_seed(0)
    masses = {"rows": torch.full((1, 30), 1 / 30), "columns": torch.full((1, 6), 1 / 6)}
    solution = sinkhorn.sinkhorn(torch.rand(1, 6, 30), regularisation=0.03, **masses)
    assert solution.errors[-1, 0] > sinkhorn.TOLERANCE


@given(synthetic.seeds, st.sampled_from(SETTINGS))
def test_a_graph_is_the_smallest_tree_over_the_path_and_the_kept_words(seed, settings):
    scorer = synthetic.scorer(seed, synthetic.document(seed), pruning=settings)
    tree, pairs = tree_of(scorer), all_pairs(6)
    assert nx.is_tree(tree)
    graphs = pruning.Graphs.join([graphs for _, graphs in scorer.graphs(pairs)])
    for index, (first, second) in enumerate(scorer.layout.events[pairs].tolist()):
        graph = graphs.take(torch.arange(len(pairs)) == index)
        assert graph.words[graph.events[0]].tolist() == [first, second]
        ends = [second, *graph.words[graph.roles == pruning.KEPT].tolist()]
        expected = {word for end in ends for word in nx.shortest_path(tree, first, end)}
        assert set(graph.words.tolist()) == expected
        on_path = graph.words[graph.roles <= pruning.PATH].tolist()
        assert set(on_path) == set(nx.shortest_path(tree, first, second))
        arcs = zip(graph.words.tolist(), graph.words[graph.parents].tolist(), strict=True)
        assert all(tree.has_edge(*arc) or arc == (first, first) for arc in arcs)


@given(synthetic.seeds, st.sampled_from(["random", "nearest"]))
def test_the_controls_keep_as_many_words_as_transport(seed, keep):
    document = synthetic.document(seed)
    counts = [
        synthetic.scorer(seed, document, pruning=settings).score(all_pairs(6))[1]
        for settings in (Pruning(), Pruning(keep=keep))
    ]
    assert np.array_equal(*counts)


@pytest.mark.parametrize(
    "settings", [{}, {"learned_cost": True}, {"pruning": PRESETS["paper"]}, LEARNED]
)
def test_a_pair_scores_the_same_alone_and_in_any_block(settings, monkeypatch):
    scorer = synthetic.scorer(7, synthetic.document(7, sentences=9), **settings)
    pairs = all_pairs(6)
    together, _ = scorer.score(pairs)
    monkeypatch.setattr(hardware, "ON_CPU", dataclasses.replace(hardware.ON_CPU, block_cells=1))
    assert np.allclose(scorer.score(pairs)[0], together, atol=1e-4)
    for name in ("_WORDS_AT_ONCE", "_STRETCH", "_NEAR"):
        monkeypatch.setattr(scoring, name, 5)
    long = synthetic.scorer(7, scorer.document, **settings)
    assert np.allclose(long.score(pairs)[0], together, atol=1e-4)


@given(synthetic.seeds, st.sampled_from(SETTINGS))
def test_waiting_for_the_device_less_often_changes_no_plan(seed, settings):
    often = list(problems(seed, settings))
    with patch.object(hardware, "ON_CPU", hardware.ON_GPU):
        seldom = list(problems(seed, settings))
    assert all(np.allclose(a[-1], b[-1], atol=1e-6) for a, b in zip(often, seldom, strict=True))


def test_running_out_of_memory_halves_the_pairs(monkeypatch):
    scorer, pairs = synthetic.scorer(7, synthetic.document(7)), all_pairs(6)
    expected, classify = scorer.score(pairs), scorer.classify

    def small(pairs, *rest):
        if len(pairs) > 4:
            raise torch.OutOfMemoryError
        return classify(pairs, *rest)

    monkeypatch.setattr(scorer, "classify", small)
    for found, wanted in zip(scorer.score(pairs), expected, strict=True):
        assert np.allclose(found, wanted, atol=1e-4)


def test_a_learned_cost_gets_gradients_through_the_plan():
    scorer = synthetic.scorer(3, synthetic.document(3), learned_cost=True)
    scorer.head.requires_grad_()
    [(_, graphs)] = scorer.graphs(all_pairs(6))
    graphs.weights.sum().backward()
    gradient = scorer.head.metric.weight.grad
    assert gradient.isfinite().all()
    assert gradient.abs().sum() > 0


def test_the_gcn_equals_a_dense_one_with_its_gradient():
    scorer = synthetic.scorer(4, synthetic.document(4))
    gcn = scorer.head.gcn
    [(_, graph)] = scorer.graphs(np.array([[0, 5]]))
    words = torch.randn(len(scorer.vectors), 8, requires_grad=True)
    adjacency = torch.eye(len(graph.words))
    adjacency[range(len(adjacency)), graph.parents] = 1
    adjacency = adjacency.maximum(adjacency.T)
    states = words[graph.words] + gcn.roles[graph.roles]
    for layer in gcn.layers:
        states = states + layer(adjacency @ states / adjacency.sum(1, keepdim=True)).relu()
    events, pooled = gcn(gcn.in_roles(words), graph, weighted=False)
    assert torch.allclose(events[0], states[graph.events[0]], atol=1e-5)
    assert torch.allclose(pooled[0], states.amax(0), atol=1e-5)
    ours, dense = (torch.autograd.grad(t.sum(), words)[0] for t in (pooled, states.amax(0)))
    assert torch.allclose(ours, dense, atol=1e-5)


@pytest.mark.parametrize("settings", [{}, {"learned_cost": True}, LEARNED])
def test_the_batched_model_agrees_with_the_pair_by_pair_reference(settings):
    close = []
    for seed in range(5):
        scorer = synthetic.scorer(seed, synthetic.document(seed), **settings)
        pairs, reference = all_pairs(6), Reference(scorer)
        expected = np.stack([reference.scores(*pair) for pair in pairs])
        close += np.isclose(scorer.score(pairs)[0], expected, atol=5e-3).all(1).tolist()
    # Within the solvers' tolerance, a word on the verge of NIL may fall either way.
    assert np.mean(close) > 0.9
