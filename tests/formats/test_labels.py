"""Our own labelled corpora: real articles, minimal pairs and the behaviour suite."""

import json
import shutil
from collections import Counter

import pytest

from subevent_core import InputError
from subevent_core.formats.corpora import load, minimal, minimal_pairs


def label(document, *ids):
    return next((r.label for r in document.relations if {r.source, r.target} == {*ids}), "NOREL")


def test_a_line_gives_two_texts_with_their_offsets_and_closed_links():
    line = (
        "before ## A [fire:3] [spread:2] {||a year before the} in the [riot:1]. ## 1>3 3>2 ## 3>2"
    )
    pair = minimal.parse(line, "p", "en")
    assert pair.linked.text == "A fire spread in the riot."
    assert [m.text for m in pair.apart.mentions] == ["fire", "spread", "riot"]
    assert [label(version, "e1", "e2") for version in pair.versions] == ["CHILD-PARENT", "NOREL"]


def test_the_behaviour_suite_is_whole_and_apart_from_training():
    suite = minimal_pairs("behaviour")
    assert Counter(p.linked.id[:7] for p in suite if "test" in p.linked.id) == dict.fromkeys(
        (f"test-{language}" for language in ("en", "nl", "da", "es", "tr", "ur")), 100
    )
    trained = [p for split in ("train", "dev") for p in minimal.written("minimal", "", split)]
    assert not {p.linked.text for p in suite} & {p.linked.text for p in trained}
    for pair in suite + trained:
        assert label(pair.linked, "e1", "e2") != "NOREL" == label(pair.apart, "e1", "e2")


def test_no_story_lies_in_two_splits():
    ids = json.loads((minimal.FOLDER / "texts.json").read_bytes())
    home = {id: split for splits in ids.values() for split, own in splits.items() for id in own}
    for line in (minimal.FOLDER / "real.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        assert record["split"] == home.get(record["id"], "train")
        assert "text" not in record


def test_every_label_finds_its_text_and_an_edit_moves_its_mentions(corpora):
    assert len(list(load("real"))) >= 1200
    edited = [p for p in minimal_pairs("minimal:train") if not p.linked.id.endswith("-linked")]
    assert len(edited) > 300
    for pair in edited:
        assert [m.text for m in pair.linked.mentions] == [m.text for m in pair.apart.mentions]
        ids = pair.source, pair.target
        assert label(pair.linked, *ids) != "NOREL" == label(pair.apart, *ids)


def test_a_text_that_has_changed_is_refused(corpora, tmp_path, monkeypatch):
    (tmp_path / "texts").mkdir()
    file = shutil.copyfile(corpora / "texts/ntrex-da.jsonl", tmp_path / "texts/ntrex-da.jsonl")
    file.write_text(file.read_text("utf-8").replace(" og ", " & "), "utf-8")
    monkeypatch.setenv("SUBEVENT_DATA", str(tmp_path))
    with pytest.raises(InputError, match="not the one that was labelled"):
        list(load("real:da:dev"))
