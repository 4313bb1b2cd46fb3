import pytest

import subevent_core

spacy = pytest.importorskip("spacy")
STORM = "During the storm, waves flooded the harbour."


@pytest.fixture
def nlp(lens, monkeypatch):
    monkeypatch.setattr(subevent_core, "load", lambda *_, **__: lens)
    return spacy.blank("en")


def test_the_doc_has_what_predict_gives_also_after_it_was_saved(nlp, lens):
    nlp.add_pipe("subevent")
    empty, doc = nlp.pipe(["", STORM])
    doc, result = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes()), lens.predict(STORM)
    assert (len(empty.spans["events"]), empty._.subevent_relations) == (0, [])
    assert doc._.subevent == result
    assert [(s.id_, s.text) for s in doc.spans["events"]] == [
        (m.id, m.text) for m in result.mentions
    ]
    named = [(r.source.text, r.label, r.target.text) for r in doc._.subevent_relations]
    assert ("storm", "PARENT-CHILD", "flooded") in named


def test_another_component_may_give_the_mentions(nlp):
    nlp.add_pipe("span_ruler").add_patterns([{"label": "E", "pattern": "the harbour"}])
    nlp.add_pipe("subevent", config={"mentions_key": "ruler"})
    assert [mention.text for mention in nlp(STORM)._.subevent.mentions] == ["the harbour"]
