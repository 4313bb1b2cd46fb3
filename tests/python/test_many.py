"""`predict_many`, and what a wrong type is told."""

from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subevent_core import Document, InputError, Mention
from subevent_core.encoder.words import WordEncoder
from subevent_core.formats.corpora import load
from subevent_core.lens import inputs
from subevent_core.syntax.words import with_words

STORM = "During the storm, waves flooded the harbour."


def test_a_batch_gives_what_each_text_gives_alone(lens):
    articles = [with_words(next(load(f"demo:{language}"))) for language in ("en", "ur")]
    texts = [article.excerpt(n, n + 1 + n % 2).text for article in articles for n in range(5)]
    texts += [f"{n} boats sank in the storm." for n in ("Two", "Six", "Ten")]
    texts += [lens.parse(STORM), Document("given", STORM).with_mention(4, 6).with_mention(24, 31)]
    together = list(lens.predict_many(pd.Series(texts), include_norel=True))
    for found, text in zip(together, texts, strict=True):
        alone = lens.predict(text, include_norel=True)
        assert (found.id, found.words, found.mentions) == (alone.id, alone.words, alone.mentions)
        assert [r.label for r in found.relations] == [r.label for r in alone.relations]
        chances = ([r.probability for r in d.relations] for d in (found, alone))
        assert np.allclose(*chances, atol=0.02)


def test_equally_long_texts_share_a_pass_and_an_endless_stream_is_not_read_to_its_end(
    lens, monkeypatch
):
    monkeypatch.setattr(inputs, "GROUP_WORDS", 30)
    [(name, layers)], passes = lens.layers.items(), []
    model = lens.encoders.get(name, max(layers), WordEncoder).model
    with model.register_forward_hook(lambda *_: passes.append(1)):
        results = lens.predict_many(f"Then {n} boats sank." for n in count(1))
        assert [d.text[5] for d in islice(results, 6)] == list("123456")
    assert len(passes) == 1


def test_a_bad_text_is_named_after_the_good_ones_before_it(lens):
    results = lens.predict_many(pd.Series([STORM, None, STORM]))
    assert next(results).mentions
    with pytest.raises(InputError, match="position 1: the text is missing"):
        next(results)
    blank = Document("blank", STORM).annotated(
        [Mention("a", 6, 7, " "), Mention("b", 7, 10, "the")]
    )
    found = lens.predict_many([STORM, " ", blank, STORM], return_errors=True)
    assert list(map(type, found)) == [Document, InputError, InputError, Document]


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        ([STORM], "use predict_many"),
        (pd.Series([STORM]), "use predict_many"),
        (float("nan"), "dropna"),
        (pd.NA, "dropna"),
        (Document("d", None), "d: the text is missing"),
        ({"text": STORM}, "from_dict"),
        (STORM.encode(), "Decode"),
        (Path("a.txt"), "formats.read"),
        (7, "not int"),
    ],
)
def test_what_is_no_text_gets_advice(lens, value, advice):
    with pytest.raises(InputError, match=advice):
        lens.predict(value)


@pytest.mark.parametrize("value", [STORM, {"a": STORM}, pd.DataFrame({"text": [STORM]}), None])
def test_what_is_no_series_of_texts_is_refused_at_once(lens, value):
    with pytest.raises(InputError):
        lens.predict_many(value)
