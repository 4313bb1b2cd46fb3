"""Case studies: the shipped ones, the user's own, and those found in a corpus."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from subevent_core import Document, InputError, Mention
from subevent_core.analysis import cases
from subevent_core.analysis.cases import own
from subevent_core.analysis.cases.against_path import against_path
from subevent_core.analysis.what_if import Changes, ask
from subevent_core.document import LANGUAGES
from subevent_core.formats import corpora

STORM = Document("storm", "During the storm, waves flooded the harbour and boats sank.", "en")
STORM = STORM.annotated(
    [Mention("a", 11, 16, "storm"), Mention("b", 24, 31, "flooded"), Mention("c", 54, 58, "sank")]
)


def add(title="Storm", **fields):
    return own.add(STORM, "a", "b", **{"expected": "PARENT-CHILD", "title": title, **fields})


def test_the_shipped_cases_run_in_every_language_and_include_failures(lens):
    shipped = cases.shipped()
    assert len({case.id for case in shipped}) == len(shipped) >= 9
    assert {case.language for case in shipped} == set(LANGUAGES)
    assert {case.labelled_by for case in shipped} == {"model"}
    outcomes = [cases.run(lens, case) for case in shipped]
    assert all(not o.path_only.words_with("kept", "bridge") for o in outcomes)
    assert sum(not outcome.right[0] for outcome in outcomes) >= 2
    assert {(True, False), (False, True)} <= {tuple(outcome.right) for outcome in outcomes}


@pytest.mark.parametrize(("full", "path"), list(cases.VERDICTS))
def test_the_caption_follows_the_outcome(lens, full, path):
    outcome = cases.run(lens, cases.shipped()[0])
    label = {True: outcome.case.expected, False: "COREF"}
    outcome = replace(
        outcome,
        full=replace(outcome.full, label=label[full]),
        path_only=replace(outcome.path_only, label=label[path]),
    )
    said = {True: "is right", False: "wrongly says COREF"}
    assert f"The full model {said[full]}" in outcome.caption
    assert f"The path-only model {said[path]}" in outcome.caption
    assert ("fail" in outcome.verdict) == (not full and not path)


@pytest.mark.parametrize(
    ("role", "said"),
    [
        ("kept", "kept the clue"),
        ("nil", "left the clue"),
        ("bridge", "bridge"),
        ("path", "path in"),
    ],
)
def test_the_caption_says_what_became_of_the_clue(lens, role, said):
    outcome = cases.run(lens, cases.shipped()[1])
    full = replace(outcome.full, roles=(role,) * len(outcome.full.roles))
    assert said in replace(outcome, full=full).caption


def test_a_saved_case_comes_back_with_the_same_prediction(lens):
    saved = add("../Storm: *one*", note="طوفان\nsecond line")
    assert own.stored() == ([saved], [])
    assert cases.run(lens, saved).full.probabilities == lens.explain(STORM, "a", "b").probabilities
    own.remove(saved)
    own.remove(saved)  # As a second tab would.
    assert own.stored() == ([], [])


def test_a_case_keeps_its_corrected_heads_and_is_stored_once(lens):
    document, heads = lens.prepare(STORM), ((2, 4), (7, None))
    first, second = (
        own.add(document, "a", "b", expected="NOREL", title="Storm", heads=heads) for _ in range(2)
    )
    assert own.stored() == ([first], []) == ([second], [])
    corrected, before = ask(lens, document, "a", "b", Changes(heads=heads))
    assert cases.run(lens, first).full.heads == corrected.heads != before.heads


def test_a_case_of_format_1_opens_and_can_be_edited():
    own.folder().mkdir(parents=True)
    (own.folder() / "old.json").write_text(
        '{"format": 1, "id": "old", "title": '
        '"Storm", "text": "During the storm, waves flooded it.", '
        '"source": [11, 16], "target": [24, 31], "expected": "PARENT-CHILD", "clue": [[0, 6]]}'
    )
    [old], text = own.stored()[0], "Years before the storm, waves flooded it."
    new = own.edit(old, expected="NOREL", title="Before", note="", text=text)
    assert own.stored() == ([new], [])
    assert [text[slice(*span)] for span in (new.source, new.target)] == ["storm", "flooded"]
    with pytest.raises(InputError, match="lost one of the two events"):
        own.edit(new, expected="NOREL", title="Before", note="", text="A storm.")
    assert own.stored() == ([new], [])


def test_a_model_without_a_path_only_head_is_judged_alone(lens, monkeypatch, tmp_path):
    monkeypatch.setattr(lens, "_path_only_file", tmp_path / "none")
    outcome = cases.run(lens, cases.shipped()[0])
    assert outcome.verdict in ("The model is right", "The model fails")
    assert "path-only" not in outcome.caption


def test_writers_at_once_lose_nothing():
    titles = [f"case {number}" for number in range(24)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, titles))
    assert sorted(case.title for case in own.stored()[0]) == sorted(titles)


def test_a_write_that_is_cut_off_leaves_the_other_cases(monkeypatch):
    first, write = add(), Path.write_bytes

    def killed(path, content):
        write(path, content[:20])
        assert own.stored() == ([first], [])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", killed)
    with pytest.raises(KeyboardInterrupt):
        add("second")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format":2', b'"format":3,"new":0', "format 3"),
        (b"}", b"", "cannot be read"),
        (b"[11,16]", b"[11,900]", "not in the text"),
        (b"Other", b"\xff", "cannot be read"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left(old, new, message):
    good, path = add(), own.folder() / f"{add('Other').id}.json"
    path.write_bytes(content := path.read_bytes().replace(old, new))
    found, [refused] = own.stored()
    assert found == [good]
    assert message in refused
    assert path.read_bytes() == content


@pytest.mark.parametrize("fields", [{"title": " "}, {"expected": "PART"}])
def test_an_incomplete_case_is_not_stored(fields):
    with pytest.raises(InputError):
        add(**fields)
    assert own.stored() == ([], [])


def test_found_pairs_are_those_that_one_model_alone_gets_right(lens):
    documents = list(islice(corpora.load("demo"), 3))
    findings, expected = against_path(lens, documents), {}
    for document in documents:
        gold = {(r.source, r.target): r.label for r in document.relations}
        full = lens.predict(document, include_norel=True).relations
        path = lens.scores(document, path_only=True).relations(include_norel=True)
        for a, b in zip(full, path, strict=True):
            truth = gold.get((a.source, a.target), "NOREL")
            right = a.label == truth, b.label == truth
            expected[document.id, a.source, a.target] = cases.VERDICTS[right]
    assert findings.counts == {v: [*expected.values()].count(v) for v in cases.VERDICTS.values()}
    listed = {(pair.document, pair.source, pair.target): pair.verdict for pair in findings.pairs}
    assert listed == {pair: v for pair, v in expected.items() if v.startswith("Only")} != {}
