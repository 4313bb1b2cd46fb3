import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from subevent_core.analysis import cosine
from subevent_core.document import COREF, NOREL, PARENT_CHILD, SUBEVENT_LABELS
from subevent_core.encoder import hub, similarity
from tests.analysis.made_up import corpus, scored, table_run


@pytest.fixture(scope="module")
def embedder():
    return similarity.SentenceEmbedder(device="cpu")


def test_cosines_equal_a_direct_computation(embedder):
    from transformers import AutoModel, AutoTokenizer

    folder = hub.fetch(similarity.DEFAULT)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    run = scored(*corpus(0))

    @torch.no_grad()
    def vector(text):
        layers = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        return torch.cat(layers.hidden_states[-4:]).mean(0).mean(0)

    for unit, column in cosine.UNITS.items():
        known = {text: vector(text) for text in set(run.mentions[column])}
        vectors = torch.stack([known[text] for text in run.mentions[column]])
        expected = torch.cosine_similarity(vectors[run["a"].tolist()], vectors[run["b"].tolist()])
        assert cosine.cosines(run, embedder, unit).values == pytest.approx(
            expected.numpy(), abs=1e-4
        )


def test_each_distinct_text_is_embedded_once(embedder):
    totals = []
    for texts in (["gale", "gust", "gale"], ["gust", "squall"]):
        embedder.embed(texts, lambda done, total: totals.append(total))
    assert totals == [2, 1]


def test_the_end_of_a_long_text_counts(embedder):
    start = "The storm went on. " * 150
    first, second = embedder.embed([start + "It rained. " * 40, start + "Shares fell. " * 40])
    assert first @ second < 0.999


@given(st.integers(0, 10_000), st.sampled_from([SUBEVENT_LABELS, (COREF,)]))
def test_the_breakdown_equals_a_direct_computation(seed, positive):
    run, rows = table_run(seed, 600), np.arange(0, 600, 2)
    values = np.random.default_rng(seed).uniform(-1, 1, 600).round(2)
    found = cosine.breakdown(run, rows, cosine.Cosines.of(values), positive)
    gold, output = (
        np.isin(np.array(run.scheme.labels)[run[c][rows]], positive) for c in ("gold", "predicted")
    )
    parts = gold & output, ~gold & output, ~gold & ~output, gold & ~output
    for name, part, histogram in zip(cosine.OUTCOMES, parts, found.histograms, strict=True):
        assert found.table["pairs"][name] == part.sum()
        assert found.table["mean"][name] == pytest.approx(values[rows][part].mean())
        assert (histogram == np.histogram(values[rows][part], cosine.EDGES)[0]).all()
    assert found.auc["auc"]["gold"] == pytest.approx(roc_auc_score(gold, values[rows]))
    assert found.auc["auc"]["output"] == pytest.approx(roc_auc_score(output, values[rows]))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("column", "answer"), [("predicted", "more than"), ("gold", "less than")])
def test_the_verdict_names_the_side_that_follows_similarity(sign, column, answer):
    values = np.random.default_rng(9).uniform(-1, 1, 300)
    run = table_run(0, **{column: np.where(sign * values > 0, PARENT_CHILD, NOREL)})
    found = cosine.breakdown(run, np.arange(300), cosine.Cosines.of(values), SUBEVENT_LABELS)
    assert f"follows similarity {answer}" in found.verdict


def test_an_empty_slice_has_no_verdict():
    found = cosine.breakdown(table_run(0), np.arange(0), cosine.Cosines.of(np.ones(300)), (COREF,))
    assert found.verdict.startswith("No answer")


def test_a_text_is_read_in_parts_as_long_as_the_model_was_trained_on(embedder):
    assert embedder._model.max_seq_length == 128  # Its tokenizer would take 512.
