"""What-ifs, the words that explain an alignment, and its figures."""

import json
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import msgspec
import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

from subevent_core import Document, InputError, Mention
from subevent_core.analysis.what_if import Changes, ask, explanation
from subevent_core.cli import main
from subevent_core.figures import alignment_svg, alignment_view
from subevent_core.figures.alignment_charts import convergence_chart, influence_chart
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.figures.dependency_graph import dependency_graph, drawing
from subevent_core.figures.transport_heatmap import transport_heatmap
from subevent_core.formats import corpora
from subevent_core.subevents.alignment import IN_GRAPH, WhatIf
from subevent_core.subevents.settings import PRESETS

TEXT = (
    "During the storm, waves flooded the harbour and the wind tore the roof off the school. "
    "Two boats sank near the pier. The council met on Monday. It promised help. Repairs began."
)
PAIR = "storm", "sank"
#: Keeps many words, whatever the model has learned.
GENEROUS = {"nil_mass": 0.5}


def marked(text, *words, language="en"):
    spans = ((word, text.index(word)) for word in words)
    mentions = (Mention(word, start, start + len(word), word) for word, start in spans)
    return Document("storm", text, language).annotated(mentions)


@pytest.fixture(scope="module")
def document(lens):
    return lens.prepare(marked(TEXT, "storm", "flooded", "sank"))


@pytest.fixture(scope="module")
def alignment(lens, document):
    return ask(lens, document, *PAIR, Changes(settings=GENEROUS))[0]


def index(document, text):
    return [word.text for word in document.words].index(text)


@pytest.mark.parametrize("pair", [PAIR, PAIR[::-1]])
def test_influence_is_what_dropping_each_word_does(lens, document, pair):
    changes = Changes(settings=GENEROUS)
    alignment, _ = ask(lens, document, *pair, changes)
    moves = alignment.influence("PARENT-CHILD")
    assert sorted(moves) == alignment.words_with("kept") != []
    assert list(map(abs, moves.values())) == sorted(map(abs, moves.values()), reverse=True)
    for word, move in moves.items():
        without, _ = ask(lens, document, *pair, changes.forcing(word, False))
        assert without.roles[word] != "kept"
        expected = alignment.probabilities["PARENT-CHILD"] + move
        assert without.probabilities["PARENT-CHILD"] == pytest.approx(expected, abs=1e-5)


def test_a_word_out_of_reach_can_be_forced_in_and_the_plan_stays(lens, document):
    far = index(document, "Repairs")
    after, before = ask(lens, document, *PAIR, Changes(keep=frozenset({far})))
    assert (before.roles[far], after.roles[far]) == ("outside", "kept")
    assert after.rows == before.rows
    assert np.allclose(after.plan, before.plan, atol=1e-4)
    assert "forced it in" in explanation.reasons(after)[far]


def test_no_what_if_runs_the_encoder(lens, document, monkeypatch):
    lens.scores(document)
    monkeypatch.setattr(lens.encoders, "encode", lambda *_: pytest.fail("encoded again"))
    roof, waves = index(document, "roof"), index(document, "waves")
    for changes in (*map(Changes, PRESETS), Changes(heads=((roof, waves),))):
        after, before = ask(lens, document, *PAIR, changes)
        assert (before is None) == (changes == Changes())
        assert sum(after.probabilities.values()) == pytest.approx(1, abs=1e-4)
    assert after.heads[roof] == waves
    assert "“roof”: new head" in explanation.change(before, after)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (Changes("best"), "preset"),
        (Changes(settings={"nil_mass": 1.5}), "nil_mass"),
        (Changes(settings={"regularisation": "nan"}), "regularisation"),
        (Changes(settings={"mass": 0.5}), "The settings are keep"),
        (Changes(keep=frozenset({999})), "no word 999"),
        (Changes(keep=frozenset({1}), drop=frozenset({1})), "both in and out"),
    ],
)
def test_impossible_changes_are_refused(lens, document, changes, message):
    with pytest.raises(InputError, match=message):
        ask(lens, document, *PAIR, changes)


def test_only_untrained_settings_are_called_untrained(lens, document):
    assert explanation.cautions(lens.explain(document, *PAIR)) == []
    [caution] = explanation.cautions(ask(lens, document, *PAIR, Changes("path"))[0])
    assert "not trained with these settings: keep = path (trained with transport)" in caution


def test_the_cost_is_worded_from_the_model(alignment):
    assert "projections" in explanation.method(replace(alignment, learned_cost=True))
    assert "projections" not in explanation.method(replace(alignment, learned_cost=False))


def test_a_learned_cost_is_worded_with_the_pairs_own_nil_mass(alignment):
    settings = msgspec.structs.replace(alignment.settings, equations="learned")
    learned = replace(alignment, settings=settings, column_mass=np.array([0.03, 0.04, 0.93]))
    assert "this pair's NIL 93%" in explanation.method(learned)
    assert Changes("paper").applied_to(settings).equations == "paper"


def test_a_pair_that_was_passed_over_says_so(alignment):
    assert "passed over" in explanation.decision(replace(alignment, scored=False, label="NOREL"))


def test_the_exported_plan_is_short_and_whole(lens, monkeypatch):
    long = "Rindfleischetikettierungsüberwachung\x0b"
    document = marked(TEXT.replace("waves", long), "storm", "sank")
    alignment, _ = ask(lens, document, *PAIR, Changes(settings={"nil_mass": 0.3}))
    assert long[:-1] in alignment_svg.plan_svg(alignment) + alignment_svg.graph_svg(
        alignment, drawing(alignment, full=True)
    )
    monkeypatch.setattr(alignment_svg, "MAX_ROWS", 4)
    svg = ElementTree.fromstring(alignment_svg.plan_svg(alignment))
    tags = [shape.tag.rpartition("}")[2] for shape in svg]
    assert (tags.count("circle"), tags.count("image")) == (4, 0)
    assert f"mean of {len(alignment.rows) - 4} more" in "".join(svg.itertext())
    assert "of the word's mass to NIL" in "".join(svg.itertext())


def test_a_plan_that_has_not_converged_says_so_in_every_figure(alignment):
    stuck = replace(alignment, errors=(0.3, 0.2))
    data = AlignmentView(stuck).data()
    for part in ("cautions", "links", "heatmaps", "convergence", "svgs"):
        assert "not converged" in json.dumps(data[part]).lower()
    assert "not converged" not in json.dumps(AlignmentView(alignment).data()).lower()


@pytest.mark.parametrize("normalised", [True, False])
@pytest.mark.parametrize("kept_first", [True, False])
def test_the_heatmap_holds_the_plan_that_was_computed(alignment, normalised, kept_first):
    figure = transport_heatmap(alignment, normalised=normalised, kept_first=kept_first)
    path, nil, cost, winners, _, row_mass, column_mass = figure.data
    words = list(figure.layout.meta["rows"])
    order = [alignment.rows.index(word) for word in words]
    plan = alignment.plan[order] / (alignment.row_mass[order, None] if normalised else 1)
    assert np.allclose(np.hstack([path.z, nil.z]), plan, rtol=1e-3)
    assert np.allclose(cost.z, alignment.cost[order], rtol=1e-3)
    assert np.allclose(row_mass.x, alignment.row_mass[order], rtol=1e-3)
    assert np.allclose(column_mass.y, alignment.column_mass, rtol=1e-3)
    kept = [alignment.roles[word] == "kept" for word in words]
    assert [column < len(alignment.columns) - 1 for column in winners.x] == kept
    assert kept == sorted(kept, reverse=True) if kept_first else words == sorted(alignment.rows)
    assert len(set(figure.layout.yaxis.ticktext)) == len(words)  # "the" occurs seven times.
    assert path.zmax == pytest.approx(1 if normalised else plan[:, :-1].max())


def test_the_charts_hold_the_influences_and_the_errors(alignment):
    moves = [100 * move for move in alignment.influence().values()]
    assert list(influence_chart(alignment).data[0].x) == moves
    assert list(convergence_chart(alignment).data[0].y) == pytest.approx(alignment.errors, abs=1e-9)


@pytest.mark.parametrize("full", [False, True])
def test_the_graph_is_the_models_tree_and_no_words_overlap(alignment, full):
    graph = dependency_graph(alignment, full=full)
    arcs = [(edge["from"], edge["to"]) for edge in graph.edges if edge["kind"] != "aligned"]
    assert nx.is_tree(nx.Graph(arcs))
    assert all(alignment.heads[word] == head for head, word in arcs)
    shown = explanation.shown_words(alignment) if full else alignment.words_with(*IN_GRAPH)
    assert graph.get_nodes() == shown
    assert any(edge["kind"] == "roots" for edge in graph.edges)
    aligned = {edge["from"]: edge["to"] for edge in graph.edges if edge["kind"] == "aligned"}
    assert aligned == {w: to for w, to in alignment.winners.items() if to is not None}
    for a, b in combinations(graph.nodes, 2):
        room = 3.6 * (len(a["label"]) + len(b["label"])) + 8
        assert abs(a["y"] - b["y"]) >= 24 or abs(a["x"] - b["x"]) >= room


def test_urdu_runs_from_the_right(lens):
    text = "طوفان کے دوران کئی درخت گرے۔"
    alignment = lens.explain(marked(text, "طوفان", "گرے", language="ur"), "طوفان", "گرے")
    assert 'dir="rtl"' in alignment_view.marked_text(alignment)
    rightmost = max(dependency_graph(alignment).nodes, key=lambda node: node["x"])
    assert alignment.heads[rightmost["id"]] is None


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("text", "words", "candidates"),
    [
        ("The fighting erupted at dawn.", ("fighting", "erupted"), True),
        ("Fighting erupted", ("Fighting", "erupted"), False),
        ("The airstrike hit a depot.", ("air", "strike"), True),
        ("airstrike", ("air", "strike"), False),
    ],
)
def test_adjacent_events_no_candidates_and_one_shared_word(lens, text, words, candidates, preset):
    view = AlignmentView(*ask(lens, marked(text, *words), *words, Changes(preset)))
    data = json.loads(json.dumps(view.data(), allow_nan=False))
    assert ("heatmaps" in data) == candidates
    assert ("no candidate" in data["sentences"]["solver"]) != candidates
    assert {str(node["id"]) for node in data["graphs"]["full"]["nodes"]} == set(data["words"])


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("regularisation", [0.005, 10])
def test_extreme_settings_either_meet_the_marginals_or_warn(lens, document, preset, regularisation):
    changes = Changes(preset, {"regularisation": regularisation, "nil_mass": 0.01})
    alignment, before = ask(lens, document, *PAIR, changes)
    data = json.dumps(AlignmentView(alignment, before).data(), allow_nan=False)
    missed = abs(alignment.plan.sum(0) - alignment.column_mass).sum()
    assert ("NOT converged" in data) == (missed >= 1e-3)


def test_a_view_too_large_to_draw_is_refused(alignment, monkeypatch):
    monkeypatch.setattr(alignment_view, "MAX_WORDS", 10)
    with pytest.raises(InputError, match="read it as JSON"):
        AlignmentView(alignment).html()


@pytest.fixture
def explain(lens, tmp_path, monkeypatch):
    monkeypatch.setattr("subevent_core.load", lambda *_, **__: lens)
    monkeypatch.chdir(tmp_path)
    mentions = [
        {"id": w, "start": (s := TEXT.index(w)), "end": s + len(w), "text": w} for w in PAIR
    ]
    lines = [json.dumps({"id": id, "text": TEXT, "mentions": mentions}) for id in "ab"]
    (tmp_path / "one.jsonl").write_text(lines[0])
    (tmp_path / "two.jsonl").write_text("\n".join(lines))
    return lambda line: CliRunner().invoke(main, ["explain", *line.split()], input=lines[0])


def test_the_command_prints_a_line_a_pair(explain):
    result = explain("two.jsonl --document b --pair storm sank --pair sank storm")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["source"], second["source"]) == PAIR
    assert first["probabilities"]["PARENT-CHILD"] == second["probabilities"]["CHILD-PARENT"]
    assert first["columns"][-1] is None
    assert np.allclose(np.sum(first["plan"], 1), first["row_mass"])
    assert all(TEXT[word["start"] : word["end"]] == word["text"] for word in first["words"])


def test_the_command_takes_what_ifs_and_warns_of_untrained_ones(explain):
    result = explain("- --pair storm sank --set syntax=false --keep 1 --head 0 -1")
    record = json.loads(result.stdout)
    assert (record["settings"]["syntax"], record["words"][0]["head"]) == (False, None)
    assert record["words"][1]["role"] == "kept"
    assert record["before"]["probabilities"] != record["probabilities"]
    assert "not trained with" in result.stderr


@pytest.mark.parametrize(("figure", "shown"), [("plan", "NIL"), ("graph", "next sentence")])
def test_the_command_writes_a_figure_as_svg(explain, tmp_path, figure, shown):
    assert explain(f"one.jsonl --pair storm sank --figure {figure} --output a.svg").exit_code == 0
    assert shown in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()


def test_the_html_file_names_no_other_file(explain, tmp_path):
    assert explain("one.jsonl --pair storm sank --output out.html").exit_code == 0
    html = (tmp_path / "out.html").read_text("utf-8")
    markup = re.sub(r"(?s)(<script[^>]*>).*?</script>", r"\1", html)
    assert html.startswith("<!doctype html>")
    assert not re.search(r"src=|href=|url\(", markup)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("one.jsonl", "--pair"),
        ("one.jsonl --pair storm e9", 'no mention "e9"'),
        ("two.jsonl --pair storm sank", "--document: a, b"),
        ("none.txt --pair storm sank", "none.txt"),
        ("one.jsonl --pair storm sank --set nil_mass", "nil_mass"),
        ("one.jsonl --pair storm sank --output one.jsonl/out", "--output"),
        ("one.jsonl --pair storm sank --output one.jsonl", "the input file"),
        ("one.jsonl --against-path", "no labelled relations"),
        ("one.jsonl --pair storm sank --pair sank storm --format svg", "one figure"),
        ("one.jsonl --pair storm sank --edit the a", "Give words that occur once"),
        ("one.jsonl --pair storm sank --hide 999", "no word 999"),
        ("demo --measure cues", "no minimal pairs"),
        ("--cases --format html", "need --pair"),
    ],
)
def test_the_command_refuses_bad_input(explain, line, message):
    result = explain(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_pot_finds_the_same_plan(lens, document, preset):
    ours, pots = (
        lens.explain(document, *PAIR, what_if=WhatIf(PRESETS[preset], solver=solver))
        for solver in ("builtin", "pot")
    )
    assert pots.converged
    assert 0 < abs(pots.plan - ours.plan).sum() < 0.01
    assert pots.probabilities == pytest.approx(ours.probabilities, abs=0.02)


def test_the_command_takes_words_and_gives_evidence_for_both_versions_of_an_edit(explain, tmp_path):
    (tmp_path / "short.txt").write_text("During the storm, waves flooded the harbour.")
    result = explain("short.txt --pair Storm flooded --evidence --edit During Before --solver pot")
    for line, cue in zip(result.stdout.splitlines(), ("During", "Before"), strict=True):
        record = json.loads(line)
        assert (record["source"], record["solver"]) == ("e1", "pot")
        assert (0, 6, cue) in [(s["start"], s["end"], s["text"]) for s in record["evidence"]]


def test_words_that_name_two_mentions_list_both(lens):
    text = "One storm passed. Another storm sank a boat."
    mentions = [Mention("a", 4, 9, "storm"), Mention("b", 26, 31, "storm")]
    with pytest.raises(InputError, match=r'2 mentions.*a \("One storm.*b \(".*storm sank'):
        lens.explain(Document("two", text, "en").annotated(mentions), "storm", "b")


def test_a_what_if_that_changes_nothing_keeps_the_label_that_the_hierarchy_gave(lens):
    first = next(
        found
        for document in corpora.load("demo:en")
        for link in lens.predict(document).relations
        if (found := lens.explain(document, link.target, link.source)).label != found.own_label
    )
    pair = first.source.id, first.target.id
    changes = Changes().forcing(first.rows[0], first.roles[first.rows[0]] == "kept")
    after, before = ask(lens, first.document, *pair, changes)
    assert after.label == before.label != after.own_label
    assert "the label holds" in explanation.change(before, after)
    assert "one consistent hierarchy" in explanation.decision(after)


def test_a_word_that_a_new_head_puts_on_the_path_is_not_called_forced_out(lens, document):
    storm, waves = index(document, "storm"), index(document, "waves")
    changes = Changes(drop=frozenset({waves}), heads=((storm, waves),))
    after, before = ask(lens, document, "storm", "flooded", changes)
    assert after.roles[waves] == "path"
    assert "forced" not in explanation.change(before, after)
