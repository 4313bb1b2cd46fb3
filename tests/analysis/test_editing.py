import random
from dataclasses import replace
from itertools import permutations

import networkx as nx
import pytest

from subevent_core.analysis.editing import Editor, begun
from subevent_core.analysis.editing.revision import revised
from subevent_core.document import COREF, PARENT_CHILD, Relation
from subevent_core.errors import InputError
from subevent_core.formats.annotation.closure import closed
from tests.analysis.made_up import document

WORDS = ["war", "battle", "shot", "fight", "truce", "vote", "march"]
WAR = document("war", WORDS)


class Model:
    """Says the same of any text: these links between these words, and all that follows."""

    model = "made up"

    def __init__(self, *links):
        self.links = links

    def prepare(self, given):
        return given

    def predict(self, given):
        ids = {mention.text: mention.id for mention in given.mentions}
        links = [Relation(ids[a], ids[b], x) for a, b, x in self.links if a in ids and b in ids]
        found = closed(given.annotated(given.mentions, links))
        sure = (replace(r, probability=0.9 - n / 100) for n, r in enumerate(found.relations))
        return replace(found, relations=tuple(sure))


MODEL = Model(
    ("war", "battle", PARENT_CHILD), ("battle", "shot", PARENT_CHILD), ("battle", "fight", COREF)
)


def edited(*steps, model=MODEL, work=None):
    editor = Editor.of(work or begun(WAR), model)
    for step in steps:
        action, *words = step.split()
        named = {mention.text: mention for mention in editor.result.mentions}
        editor = Editor.of(getattr(editor, action)(*map(named.get, words)), model)
    return editor


def links(editor):
    """Each direct link, with `!` for the user's."""
    graph = editor.hierarchy
    return {
        f"{graph.name(k.whole)}>{graph.name(k.part)}{'!' * (k.probability is None)}".replace(
            " ", ""
        )
        for k in graph.links
    }


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["link war truce"], "war>battle/fight battle/fight>shot war>truce!"),
        (["unlink war fight"], "battle/fight>shot"),
        (["unlink battle shot"], "war>battle/fight"),
        (["reverse war battle"], "battle/fight>war! battle/fight>shot"),
        (["move shot war"], "war>battle/fight war>shot!"),
        (["merge war battle"], "war/battle/fight>shot"),
        (["split battle"], "war>battle war>fight fight>shot"),
        (["link fight truce", "remove_mention fight"], "war>battle battle>shot battle>truce!"),
        (["review", "remove_mention battle", "remove_mention fight"], "war>shot!"),
        (["unlink war battle", "link war truce", "link truce fight"],
         "war>truce! truce>battle/fight! battle/fight>shot"),
    ],
)  # fmt: skip
def test_edits(steps, expected):
    assert links(edited(*steps)) == set(expected.split())


@pytest.mark.parametrize("step", ["link shot war", "move war shot", "merge shot war"])
def test_a_cycle_is_refused_with_its_chain(step):
    with pytest.raises(InputError, match="“war” contains “battle / fight”, which contains “shot”"):
        edited(step)


def test_corrections_outrank_another_model_and_a_review_shuts_it_out():
    other = Model(
        ("truce", "war", PARENT_CHILD),
        ("battle", "shot", PARENT_CHILD),
        ("vote", "march", PARENT_CHILD),
    )
    editor = edited("link war truce", "unlink battle shot")
    assert links(Editor.of(editor.work, other)) == {"war>truce!", "vote>march"}
    assert links(Editor.of(editor.review(), other)) == {"war>truce!", "war>battle/fight!"}


def test_corrections_follow_their_words_through_a_changed_text():
    work = edited("link war truce", "link war vote", "review").work
    spaced = revised(work, " " + WAR.text.replace("The truce", "The  truce"))
    assert spaced.reviewed
    assert links(Editor.of(spaced, MODEL)) == links(Editor.of(work, MODEL))
    changed = revised(work, "Breaking news. " + WAR.text.replace("vote", "poll"))
    assert not changed.reviewed
    assert links(Editor.of(changed, Model())) == links(Editor.of(work, MODEL)) - {"war>vote!"}
    assert revised(work, "The war began. Nothing else of the report is left here.") is None


def test_a_longer_mention_keeps_the_links_of_the_one_that_it_replaces():
    editor, start = edited("link war truce"), WAR.text.index("The truce")
    assert "war>Thetruce!" in links(Editor.of(editor.add_mention(start, start + 9), MODEL))


@pytest.mark.parametrize("seed", range(30))
def test_each_edit_changes_what_it_names_and_nothing_else(seed):
    """The expected hierarchy is worked out on a plain graph of sets of words."""

    def plain(editor):
        events = [frozenset(m.text for m in event) for event in editor.hierarchy.events]
        graph = nx.DiGraph((events[k.whole], events[k.part]) for k in editor.hierarchy.links)
        graph.add_nodes_from(events)
        return graph

    chance = random.Random(seed)
    order = chance.sample(WORDS, len(WORDS))
    pairs = [sorted(chance.sample(order[1:], 2), key=order.index) for _ in range(5)]
    model = Model(*{(*pair, PARENT_CHILD) for pair in pairs}, (order[0], order[3], COREF))
    editor = edited(model=model)
    for _ in range(12):
        graph, action = plain(editor), chance.choice("link unlink reverse move merge split".split())
        direct = action in ("unlink", "reverse")
        if not (choices := list(graph.edges if direct else permutations(graph, 2))):
            continue
        a, b = chance.choice(choices)
        words = [chance.choice(sorted(event)) for event in (a, b)]
        if direct:
            graph.remove_edge(a, b)
        if action == "move":
            graph.remove_edges_from(list(graph.in_edges(a)))
        if action in ("link", "reverse", "move"):
            graph.add_edge(*((a, b) if action == "link" else (b, a)))
        if action == "merge":
            graph.remove_edges_from([(a, b), (b, a)])
            graph = nx.relabel_nodes(graph, {a: a | b, b: a | b})
        if action == "split":
            alone = frozenset([(words := words[:1])[0]])
            graph.add_node(alone)
            graph.add_edges_from((whole, alone) for whole in list(graph.pred[a]))
            graph = nx.relabel_nodes(graph, {a: a - alone})
        step = " ".join([action, *words])
        if not nx.is_directed_acyclic_graph(graph) or frozenset() in graph:
            with pytest.raises(InputError):
                edited(step, model=model, work=editor.work)
            continue
        editor = edited(step, model=model, work=editor.work)
        assert nx.utils.graphs_equal(plain(editor), nx.transitive_reduction(graph)), step
        assert closed(editor.result) == editor.result
