"""Changes of subject: how they are measured, and the joined articles that teach them."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from subevent_core.document import Document, Mention, Relation
from subevent_core.subevents.cohesion import cohesion
from subevent_core.subevents.features import PairFeatures, values
from subevent_core.subevents.pairs import Layout, all_pairs
from subevent_core.syntax.words import with_words
from subevent_core.training.relations import unrelated
from subevent_core.training.relations.examples import Encoded

STORM = (
    "A cyclone struck Beira and flooded its harbour. The cyclone sank trawlers in the harbour. "
    "Beira counted the flooded homes and sunken trawlers."
)
MATCH = (
    "Ajax beat Porto in the semifinal after a penalty. The penalty angered Porto's goalkeeper. "
    "Ajax praised their own goalkeeper after the semifinal."
)


def article(text, whole, part):
    """Each word hangs on the one before it, and `part` is part of `whole`."""
    document = with_words(Document(whole, text, "en"))
    starts = {sentence.start for sentence in document.sentences()}
    words = tuple(
        replace(word, head=None if n in starts else n - 1, label="dep")
        for n, word in enumerate(document.words)
    )
    mentions = [
        Mention(f"e{n}", text.index(name), text.index(name) + len(name), name)
        for n, name in enumerate((whole, part), 1)
    ]
    return replace(document, words=words).annotated(
        mentions, [Relation("e1", "e2", "PARENT-CHILD")]
    )


BOTH = unrelated.joined(article(STORM, "cyclone", "sank"), article(MATCH, "semifinal", "angered"))


def test_cohesion_is_weakest_where_the_subject_changes():
    assert cohesion(BOTH).argmin() == 2


def test_capitals_change_no_cohesion():
    shouted = tuple(replace(word, text=word.text.upper()) for word in BOTH.words)
    assert np.array_equal(cohesion(replace(BOTH, words=shouted)), cohesion(BOTH))


@given(st.text("ab .!\n", min_size=1, max_size=60), st.sampled_from(["en", "ur", "xx", None]))
def test_every_sentence_end_has_a_share(text, language):
    document = replace(with_words(Document("d", f"a {text}", "en")), language=language)
    shares = cohesion(document)
    assert len(shares) == len(document.sentences()) - 1
    assert np.all((shares > 0) & (shares < 1))


def test_only_pairs_across_the_change_get_its_feature():
    pairs = all_pairs(4)
    known = PairFeatures(BOTH, Layout(BOTH), clashes=True, subjects=True)(pairs)
    across = (pairs[:, 0] < 2) & (pairs[:, 1] >= 2)
    assert known[across, -1].max() < known[~across, -1].min()
    assert known.max() < values(clashes=True, subjects=True)


def test_joined_articles_keep_their_own_words_trees_and_links():
    assert all(BOTH.text[own.start : own.end] == own.text for own in (*BOTH.words, *BOTH.mentions))
    assert all(w.head is None or BOTH.words[w.head].sentence == w.sentence for w in BOTH.words)
    assert [(BOTH.mention(r.source).text, BOTH.mention(r.target).text) for r in BOTH.relations] == [
        ("cyclone", "sank"),
        ("semifinal", "angered"),
    ]


def test_long_articles_of_one_language_are_joined_and_teach_the_pairs_that_are_new():
    def encoded(documents, model=None):
        return [Encoded(d, all_pairs(len(d.mentions)), None) for d in documents]

    storm = article(" ".join([STORM] * 5), "cyclone", "sank")
    match = article(" ".join([MATCH] * 5), "semifinal", "angered")
    others = [replace(match, language="nl"), replace(match, protocol="hieve"), BOTH]
    corpus = encoded([storm, match, *others])
    recipe = SimpleNamespace(joined_words=10_000, model=None, encoded=encoded)
    [found] = unrelated.examples(corpus, recipe)
    assert sorted(found.document.id.split("+")) == ["cyclone", "semifinal"]
    assert found.pairs.tolist() == all_pairs(4)[1:].tolist()
    recipe.joined_words = 0
    assert unrelated.examples(corpus, recipe) == []
