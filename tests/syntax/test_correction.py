import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subevent_core import Document, InputError, Word
from subevent_core.syntax.correction import with_head, with_heads


def parsed(*sentences):
    """A document from each sentence's heads, which index the whole document."""
    heads = [(number, head) for number, some in enumerate(sentences) for head in some]
    words = tuple(
        Word("w", 2 * i, 2 * i + 1, number, head, "root" if head is None else "obj")
        for i, (number, head) in enumerate(heads)
    )
    return Document("d", "w " * len(words), "en", words)


@given(st.data())
def test_any_corrections_leave_one_tree_with_the_last_head_asked_for(data):
    size = data.draw(st.integers(2, 9))
    document = parsed([None, *(data.draw(st.integers(0, word - 1)) for word in range(1, size))])
    word = st.integers(0, size - 1)
    change = st.tuples(word, st.none() | word).filter(lambda pair: pair[0] != pair[1])
    changes = data.draw(st.lists(change, min_size=1, max_size=4))
    words = with_heads(document, changes).words
    arcs = nx.DiGraph((w.head, i) for i, w in enumerate(words) if w.head is not None)
    assert len(arcs) == size
    assert nx.is_arborescence(arcs)
    assert words[changes[-1][0]].head == changes[-1][1]
    assert all((w.label == "root") == (w.head is None) for w in words)


def test_a_head_from_below_takes_the_words_place():
    words = with_head(parsed([None, 0, 1, 2]), 1, 3).words
    assert [word.head for word in words] == [None, 3, 1, 0]


@pytest.mark.parametrize(
    ("word", "head", "message"),
    [(1, 2, "same sentence"), (1, 1, "another word"), (9, 0, "no word 9"), (1, -2, "no word -2")],
)
def test_an_impossible_head_is_refused(word, head, message):
    with pytest.raises(InputError, match=message):
        with_head(parsed([None, 0], [None, 2]), word, head)
