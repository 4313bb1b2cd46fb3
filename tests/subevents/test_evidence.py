"""Evidence: every figure is what hiding those words does."""

from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from subevent_core import Document, InputError, Mention
from subevent_core.analysis.what_if import editing, explanation
from subevent_core.encoder.attention import AttentionEncoder
from subevent_core.encoder.pool import Encodings
from subevent_core.encoder.words import WordEncoder
from subevent_core.subevents import evidence
from subevent_core.subevents.alignment import WhatIf
from subevent_core.subevents.decoding import OperatingPoint

TEXT = (
    "The council met on Monday. Ten years before the storm, 🌊 waves flooded the old harbour. "
    "Repairs began. Nobody was hurt."
)


def marked(text, *words):
    mentions = (Mention(w, text.index(w), text.index(w) + len(w), w) for w in words)
    return Document("storm", text, "en").annotated(mentions)


@pytest.fixture(scope="module")
def document(lens):
    return lens.prepare(marked(TEXT, "met", "storm", "flooded"))


@pytest.mark.parametrize(
    ("pair", "excerpt"), [(("storm", "flooded"), 60), (("flooded", "storm"), 0)]
)
def test_each_change_is_what_hiding_its_span_does(lens, document, pair, excerpt, monkeypatch):
    monkeypatch.setattr(evidence, "EXCERPT_WORDS", excerpt)
    found = lens.explain(document, *pair, evidence=True)
    sizes = [abs(span.change) for span in found.evidence]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] > 0
    assert all(a.end <= b.start for a, b in pairwise(sorted(found.evidence, key=lambda s: s.start)))
    for span in found.evidence:
        assert TEXT[span.start : span.end] == span.text
        assert not any(word in span.text for word in pair)
    for span in found.evidence[:3]:
        hidden = lens.explain(document, *pair, what_if=WhatIf(hide=frozenset(span.words)))
        moved = hidden.probabilities[found.label] - found.probability
        assert span.change == pytest.approx(moved, abs=0.02 if excerpt else 1e-3)


@pytest.mark.parametrize("kind", [WordEncoder, AttentionEncoder])
def test_encoding_only_the_windows_reached_equals_encoding_all(lens, document, kind, monkeypatch):
    [name], words, events, hidden = lens.layers, document.words, [2, 10, 14], [{7, 8}, {1, 20}]
    encoder, encodings = lens.encoders.get(name, 1, kind), Encodings(lens.encoders, {})
    monkeypatch.setattr(encoder, "window", 24)
    assert len(encoder.stretches(words)) > 1
    attends, pairs = kind is AttentionEncoder, torch.tensor([[0, 1], [1, 2]])
    found = encodings.hiding(words, {name: [1]}, events if attends else None, hidden)
    with torch.no_grad():
        for (vectors, attention), own in zip(found, hidden, strict=True):
            if attends:
                [(expected, table)] = encoder.attend_many([words], [1], [events], [own])
                assert torch.allclose(attention[0].between(pairs), table.between(pairs), atol=0.05)
            else:
                expected = encoder.many([words], [1], [own])[0][1]
            assert torch.allclose(vectors, expected, atol=0.1)
            assert not torch.allclose(vectors, encodings.vectors(words, {name: [1]}), atol=0.1)


@given(skipped=st.sets(st.integers(0, 22)), most=st.integers(1, 20))
def test_phrases_do_not_overlap_or_cross_sentences(document, skipped, most):
    runs = evidence.phrases(document, skipped, most)
    assert all(a.stop <= b.start for a, b in pairwise(runs))
    assert all(len({document.words[word].sentence for word in run}) == 1 for run in runs)
    assert not skipped & {word for run in runs for word in run}


CLAUSE = "Six weeks after the fair had closed, thieves robbed the jeweller."


@pytest.mark.parametrize(
    ("cues", "strongest"),
    [({"weeks", "closed"}, "Six weeks after the fair had closed"), ({"closed"}, "closed")],
)
def test_cues_that_stand_in_for_each_other_are_hidden_together(lens, cues, strongest):
    document = lens.prepare(marked(f"The show was a success. {CLAUSE}", "show", "robbed"))

    def measure(own, runs):
        lost = np.array([cues <= {own.words[word].text for word in run} for run in runs])
        return np.where(lost[:, None], [0.9, 0, 0, 0.1], [0.1, 0, 0, 0.9])

    first = evidence.gather(document, document.mentions, "NOREL", measure)[0]
    assert (first.text, first.change) == (strongest, -0.8)


@given(seed=st.integers(0, 1000), excerpt=st.sampled_from([0, 60]), budget=st.integers(1, 900))
def test_spans_never_overlap_whatever_is_measured(document, seed, excerpt, budget):
    def measure(_, runs):
        return np.array([np.random.default_rng([seed, *run]).dirichlet([1] * 4) for run in runs])

    with patch.multiple(evidence, EXCERPT_WORDS=excerpt, _BUDGET=budget):
        found = evidence.gather(document, document.mentions[1:], "NOREL", measure)
    words = [word for span in found for word in span.words]
    assert len(words) == len(set(words)) > 0


def test_the_sentence_on_top_follows_the_evidence(lens, document):
    def probabilities(part):
        return {"PARENT-CHILD": part, "CHILD-PARENT": 0, "COREF": 0, "NOREL": 1 - part}

    def said(part):
        span = evidence.Evidence(27, 43, TEXT[27:43], 0.08 - part, range(6, 9), probabilities(part))
        return explanation.why(replace(apart, evidence=[span]))

    apart = lens.explain(document, "storm", "flooded")
    apart = replace(apart, label="NOREL", probabilities=probabilities(0.08))
    assert said(0.91) == (
        "Without “Ten years before”, “flooded” would be part of “storm”: 8% to 91%."
    )
    apart = replace(apart, point=OperatingPoint(threshold=0.25))
    assert said(0.33).endswith("8% to 33%, where a link needs only 25%.")
    assert "against this answer: without it, 92% rises to 99%" in said(0.01)
    assert "under 2 points" in said(0.085)
    bare = lens.explain(marked("Fighting erupted", "Fighting", "erupted"), "Fighting", "erupted")
    assert "nothing to hide" in explanation.why(lens.with_evidence(bare))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Long before the storm, waves flooded the harbour.", ["storm", "flooded"]),
        ("Waves flooded the harbour during the storm.", ["storm", "flooded"]),
        ("During the war, waves flooded the harbour.", ["war", "flooded"]),
    ],
)
def test_an_edit_keeps_the_events(text, words):
    first = marked("During the storm, waves flooded the harbour.", "storm", "flooded")
    second = editing.edited(first, text, "storm", "flooded")
    assert [second.mention(id).text for id in ("storm", "flooded")] == words


def test_an_edit_that_loses_an_event_names_it():
    with pytest.raises(InputError, match='lost the event "flooded"'):
        editing.edited(marked(TEXT, "storm", "flooded"), "A storm.", "storm", "flooded")


@given(st.text("ab é.\n", max_size=20), st.text("ab é.\n", max_size=20), st.data())
def test_a_span_stays_inside_the_edited_text(old, new, data):
    start = data.draw(st.integers(0, len(old)))
    [span] = editing.relocated(old, new, [(start, start + 2)] if old[start:].strip() else [(0, 0)])
    assert span is None or 0 <= span[0] < span[1] <= len(new)
