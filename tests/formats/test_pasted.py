"""Text as people paste it, through Python and the command."""

import json
import math
from pathlib import Path

import pytest

from subevent_core import InputError, formats
from subevent_core.normalise import normalise

FILE = Path(__file__).parents[1] / "data" / "pasted.jsonl"
CASES = [json.loads(line) for line in FILE.read_bytes().splitlines()]


def events(document):
    return [normalise(mention.text) for mention in document.mentions], document.relations


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case, lens, run, tmp_path):
    text, check = case["text"], case["check"]
    (tmp_path / "pasted.txt").write_bytes(text.encode())
    printed = run("predict", "pasted.txt", "--format", "json")
    if check == "no_words":
        with pytest.raises(InputError, match="there is no text"):
            lens.predict(text)
        assert (printed.exit_code, printed.stdout, run.loads) == (2, "", 0)
        assert printed.stderr.startswith("pasted.txt: there is no text")
        return

    result = lens.predict(text)
    assert result.text == text
    assert all(m.text == text[m.start : m.end] for m in result.mentions)
    assert all(math.isfinite(r.probability) for r in result.relations)
    if check == "same_as":
        assert events(result) == events(lens.predict(case["expected"]))
    elif check == "words":
        assert set(case["expected"]) <= {word.text for word in result.words}
    elif check == "sentences":
        assert len(result.sentences()) == case["expected"]
    if not result.mentions:
        assert "No events were found" in run("predict", "pasted.txt").stdout

    assert (printed.exit_code, len(printed.stdout.splitlines())) == (0, 1)
    (line,) = formats.read_bytes(printed.stdout_bytes, "output.jsonl")
    assert (line.id, line.text, line.notes) == ("pasted", text, result.notes)
    assert (line.mentions, line.relations) == (result.mentions, result.relations)


def test_copied_text_gives_the_events_and_links_of_the_clean_text(lens, run, tmp_path):
    lines = (FILE.parent / "copied" / "cases.jsonl").read_bytes().splitlines()
    # The clean text of these has other words. tests/syntax checks their sentences.
    other = ("bullets-dash", "dutch-s-place", "danish-ordinal-name", "turkish-roman", "et-al")
    cases = [c for c in map(json.loads, lines) if c["kind"] == "text" and c["id"] not in other]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    printed = run("predict", "a.jsonl", "--format", "json").stdout_bytes
    for case, result in zip(cases, formats.read_bytes(printed, "a.jsonl"), strict=True):
        clean = lens.predict(case["clean"])
        assert result.text == case["text"]
        if case["id"].startswith("caps"):
            assert len(spans(result) & spans(clean)) >= 0.9 * len(spans(clean)) > 0, case["id"]
        else:
            assert result.relations == clean.relations != (), case["id"]
            assert len(result.mentions) == len(clean.mentions), case["id"]
    [bullets] = (c for c in map(json.loads, lines) if c["id"] == "bullets-dash")
    assert events(lens.predict(bullets["text"]))[0] == events(lens.predict(bullets["clean"]))[0]


def spans(document):
    start = {mention.id: mention.start for mention in document.mentions}
    return {(start[r.source], r.label, start[r.target]) for r in document.relations}


def test_a_language_that_was_not_trained_on_is_noted(run):
    printed = run("predict", "-", "--format", "json", input="La tempête a détruit le vieux port.")
    assert "not trained on" in json.loads(printed.stdout)["notes"][0]
