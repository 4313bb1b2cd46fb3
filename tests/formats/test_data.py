import json
import random
from itertools import combinations
from pathlib import Path

import pytest
from sklearn.metrics import cohen_kappa_score

from subevent_core import Document, InputError, Mention, Relation, formats
from subevent_core.analysis.agreement import pairwise
from subevent_core.analysis.corpus import statistics
from subevent_core.document import LABELS, NOREL
from subevent_core.figures.corpus import kappas
from subevent_core.formats import jsonl
from subevent_core.formats.corpora import catalogue, downloads, load

WORDS = "war raid shot fire riot vote sale rain".split()


def annotation(marked, labels):
    mentions = [Mention(w, (s := " ".join(WORDS).index(w)), s + len(w), w) for w in marked]
    relations = [Relation(*pair, label) for pair, label in labels.items() if label != NOREL]
    return Document("a", " ".join(WORDS), "en").annotated(mentions, relations)


@pytest.mark.parametrize("seed", range(5))
def test_kappa_equals_scikit_learns(seed):
    draw = random.Random(seed)
    marked = [sorted(draw.sample(WORDS, 6), key=WORDS.index) for _ in "ab"]
    labels = [{pair: draw.choice(LABELS) for pair in combinations(m, 2)} for m in marked]
    one, other = map(annotation, marked, labels)
    (found,) = pairwise({"a": [one], "b": [other, Document("b", "More.").annotated([])]})
    shared = labels[0].keys() & labels[1].keys()
    assert (found.documents, found.unshared, found.pairs) == (1, 1, len(shared))
    events = cohen_kappa_score(*([word in m for word in WORDS] for m in marked))
    relations = cohen_kappa_score(*([given[pair] for pair in shared] for given in labels))
    assert (found.event_kappa, found.relation_kappa) == pytest.approx((events, relations))


def test_an_undefined_kappa_is_not_drawn_as_zero():
    one = annotation(WORDS[:2], {})
    assert [bars.text for bars in kappas(pairwise({"a": [one], "b": [one]})).data] == [
        ("1.00",),
        ("undefined",),
    ]


def test_agreement_needs_annotations_of_the_same_texts():
    one = annotation(WORDS[:2], {})
    for other, cause in (
        (Document("b", "x").annotated([]), "in common"),
        (Document("b", "x"), "no m"),
    ):
        with pytest.raises(InputError, match=cause):
            pairwise({"a": [one], "b": [other]})


def test_the_commands_count_and_compare(run):
    text = "The war began. A raid and a battle followed."
    mentions = [Mention(w, (s := text.index(w)), s + len(w), w) for w in ("war", "raid", "battle")]
    relations = [
        Relation("war", "raid", "PARENT-CHILD"),
        Relation("raid", "battle", "CHILD-PARENT"),
    ]
    document = Document("a", text, "en").annotated(mentions, relations)
    Path("a.jsonl").write_text(jsonl.write([document]))
    found = json.loads(run("data", "stats", "a.jsonl", "--format", "json").stdout)["en"]
    assert (found["events"], found["subevent_links"], found["across_sentences"]) == (3, 2, 50)
    assert found["distances"]["0-4"] == 2
    assert "50.0" in run("data", "stats", "a.jsonl").stdout
    assert run("data", "agreement", "a.jsonl", "a.jsonl").stdout.count("1.000") == 2
    assert run("data", "agreement", "a.jsonl").exit_code == 2
    assert "CC BY 3.0" in run("data", "list").stdout


def test_statistics_equal_those_published_for_msubevent(corpora):
    found = statistics(load("msubevent:da"))["da"].summary()
    published = {"documents": 519, "events": 6909, "subevent_links": 904, "across_sentences": 36.1}
    assert published.items() <= found.items()


def test_a_corpus_read_by_path_is_the_named_corpus(corpora):
    for folder, name in ("hieve", "hieve"), ("msubevent/ur/dev", "msubevent:ur:dev"):
        by_path, by_name = (
            sorted((d.id, d.protocol, d.mentions) for d in documents)
            for documents in (formats.read(corpora / folder), load(name))
        )
        assert by_path == by_name


@pytest.mark.parametrize("corpus", catalogue.CORPORA.values(), ids=catalogue.CORPORA)
def test_the_checksums_are_those_of_the_corpora(corpora, corpus):
    if not (corpora / corpus.name).is_dir():
        pytest.skip(f"needs {corpus.name}")
    assert downloads.checksum(corpora / corpus.name, corpus.files) == corpus.checksum
