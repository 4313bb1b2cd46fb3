import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.torch import save_file

import subevent_core
from subevent_core import Document, InputError, Mention, ModelError, limits
from subevent_core.document import mirrored
from subevent_core.encoder import hub
from subevent_core.formats.corpora import load
from subevent_core.nn import models
from subevent_core.scoring.scores import relation_score
from subevent_core.subevents.model import RelationHead
from subevent_core.syntax.language import detect

STORM = "A storm hit the coast on Monday. During the storm, waves flooded the harbour."


def named(document):
    text = {mention.id: mention.text for mention in document.mentions}
    return {(text[r.source], text[r.target], r.label) for r in document.relations}


def test_a_plain_case(lens):
    document = lens.predict(STORM)
    assert (document.text, document.language) == (STORM, "en")
    assert {("storm", "flooded", "PARENT-CHILD"), ("storm", "storm", "COREF")} <= named(document)


def test_the_languages_of_the_demo_corpus_are_detected():
    assert all(detect(document.text) == document.language for document in load("demo"))


def test_explain_agrees_with_predict_in_both_orders(lens):
    document = lens.predict(next(load("demo")).text, include_norel=True)
    assert len(document.relations) == len(document.mentions) * (len(document.mentions) - 1) // 2
    for relation in document.relations[::7]:
        ahead = lens.explain(document, relation.source, relation.target)
        behind = lens.explain(document, relation.target, relation.source)
        assert ahead.label == relation.label == mirrored(behind.label)
        assert (
            ahead.probability == behind.probability == pytest.approx(relation.probability, abs=1e-4)
        )


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Fighting erupted in the town.", [(0, 8), (9, 16)]),
        ("Fighting erupted", [(0, 8), (9, 16)]),
        ("The hit-and-run shocked us.", [(4, 7), (12, 15)]),
    ],
    ids=["adjacent", "no candidates", "one word"],
)
def test_awkward_pairs(lens, text, spans):
    mentions = [
        Mention(id, *span, text[slice(*span)]) for id, span in zip("ab", spans, strict=True)
    ]
    document = Document("d", text).annotated(mentions)
    alignment = lens.explain(document, "a", "b")
    [relation] = lens.predict(document, include_norel=True).relations
    assert alignment.converged
    assert alignment.probability == pytest.approx(relation.probability, abs=1e-4)


def test_editing_mentions_does_not_run_the_encoder_again(lens, monkeypatch):
    document = lens.predict(STORM)
    monkeypatch.setattr(lens.encoders, "encode_many", None)
    start = STORM.index("Monday")
    added = lens.predict(document.with_mention(start, start + 6))
    assert len(added.mentions) == len(document.mentions) + 1
    for mention in added.mentions:
        added = added.without_mention(mention.id)
    assert lens.predict(added).notes == ("No events were found in this text.",)


@settings(max_examples=15)
@given(st.text(max_size=40))
def test_any_unicode_gives_true_offsets_and_finite_numbers(lens, noise):
    text = f"{noise} The bomb exploded {noise} during the attack."
    scores = lens.scores(text)
    assert all(m.text == text[m.start : m.end] for m in scores.document.mentions)
    assert np.allclose(scores.probabilities.sum(1), 1)


def test_another_language_runs_and_says_so(lens):
    document = lens.predict("Während des Sturms stürzte gestern eine Brücke ein.")
    assert document.language == "de"
    assert "not trained on" in document.notes[0]
    assert lens.predict(document.text, language="Dutch").language == "nl"


def test_a_long_text_keeps_far_links_and_explain_agrees_on_a_pair_that_was_passed_over(lens):
    filler = " ".join(f"Ann {verb}." for verb in ["sang", "wrote", "smiled", "ate", "paid"] * 12)
    text = f"A hurricane struck Cuba. {filler} The hurricane flooded Havana."
    spans = [m.span() for m in re.finditer(r"hurricane|struck|flooded|(?<=Ann )\w+", text)]
    marked = [Mention(f"e{n}", a, b, text[a:b]) for n, (a, b) in enumerate(spans)]
    document = lens.predict(Document("d", text, "en").annotated(marked), include_norel=True)
    listed = {(r.source, r.target) for r in document.relations}
    assert "first pass" in document.notes[0]
    assert {("e0", "e62"), ("e0", "e63")} <= listed
    passed = next(p for p in combinations([m.id for m in marked], 2) if p not in listed)
    assert lens.explain(document, *passed).label == "NOREL"


def test_text_past_the_limit_is_refused_before_it_is_encoded(lens, monkeypatch):
    monkeypatch.setattr(lens.encoders, "encode_many", None)
    for text in ("x" * (limits.MAX_CHARACTERS + 1), "a " * (limits.MAX_WORDS + 1)):
        with pytest.raises(InputError, match="over the limit"):
            lens.predict(text)


def test_threads_get_their_own_results(lens):
    texts = [f"{STORM} Then {n} boats sank." for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        together = list(pool.map(lens.predict, texts))
    lens._recent.clear()
    assert [named(d) for d in together] == [named(lens.predict(text)) for text in texts]


def test_precision_leaves_accuracy_alone():
    gold = list(load("demo"))[::4]
    scores = []
    for precision in ("float32", "bfloat16"):
        lens = subevent_core.load(device="cpu", precision=precision)
        scores.append(relation_score([(d, lens.predict(d)) for d in gold]).f1)
    assert scores[0] > 55
    assert abs(scores[0] - scores[1]) < 2


def test_pruning_keeps_a_few_words_of_most_hieve_pairs(lens, corpora):
    scores = [lens.scores(document) for document in list(load("hieve:dev"))[:4]]
    share = np.concatenate([s.kept / s.candidates for s in scores])
    assert 0 < np.median(share) <= 0.2
    assert (share == 0).mean() < 0.4
    assert (share > 0.9).mean() < 0.05


def test_a_failed_download_is_a_message(monkeypatch):
    def fail(*args, **options):
        raise OSError("no route")

    monkeypatch.setattr(hub, "snapshot_download", fail)
    with pytest.raises(ModelError, match="Could not download FacebookAI/xlm-roberta-base"):
        subevent_core.load()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3", "4", "model format 4"),
        ("FacebookAI/xlm-roberta-base", "../elsewhere", "neither a name on the hub"),
        ("FacebookAI/xlm-roberta-base", "./../elsewhere", "neither a name on the hub"),
        ('"hidden"', '"hidden_"', "cannot be read"),
    ],
)
def test_a_newer_or_altered_model_is_refused(tmp_path, old, new, message):
    (tmp_path / "elsewhere").mkdir()
    (folder := tmp_path / "model").mkdir()
    with safe_open(models.head_file("fast", "relations"), "pt") as file:
        metadata = {key: value.replace(old, new) for key, value in file.metadata().items()}
        save_file(file.get_tensors(), folder / "relations.safetensors", metadata)
    with pytest.raises(ModelError, match=message):
        subevent_core.load(folder)


def test_a_damaged_model_is_refused(tmp_path):
    path = shutil.copy(models.head_file("fast", "relations"), tmp_path)
    with open(path, "r+b") as file:  # noqa: PTH123
        file.truncate(1000)
    with pytest.raises(ModelError, match="cannot be read"):
        RelationHead.load(tmp_path / "relations.safetensors")


def test_wrong_names_say_what_there_is(lens):
    with pytest.raises(ModelError, match="Use fast"):
        subevent_core.load("fats")
    with pytest.raises(InputError, match="Use cpu"):
        subevent_core.load(device="tpu")
    with pytest.raises(InputError, match="Its mentions: e1"):
        lens.explain(STORM, "e1", "e99")
    with pytest.raises(InputError, match="where the text has"):
        lens.predict(replace(Document("d", STORM), mentions=(Mention("e", 0, 5, "storm"),)))
