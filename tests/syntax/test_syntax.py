from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from subevent_core import InputError
from subevent_core.encoder.words import windows
from subevent_core.nn.lstm import ReaderConfig, SentenceReader, Sentences
from subevent_core.normalise import normalise
from subevent_core.syntax import language
from subevent_core.syntax.spanning import best_tree
from subevent_core.syntax.words import MAX_SENTENCE_WORDS, split
from tests import synthetic


def sentences(text, code="en"):
    words = split(text, code)
    return [
        " ".join(normalise(word.text) for word in words if word.sentence == number)
        for number in range(words[-1].sentence + 1)
    ]


@given(
    st.text() | st.text("üé A.!\"'\n½…\u00ad\u0301\ufb02İ۔", max_size=60),
    st.sampled_from(["en", "tr", "xx"]),
)
def test_words_point_into_the_text_and_lose_no_letter(text, code):
    words = split(text, code)
    assert all(word.text == text[word.start : word.end] != "" for word in words)
    assert all(a.end <= b.start and b.sentence - a.sentence in (0, 1) for a, b in pairwise(words))
    covered = {index for word in words for index in range(word.start, word.end)}
    if not set(text) & set("<&[)") and not any(map(str.isdigit, text)):  # No marks.
        lost = {char for i, char in enumerate(text) if i not in covered}
        assert not any(normalise(char).isalnum() for char in lost)


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (
            "en",
            '"We won." She left. "Why?" he asked.',
            ['" We won . "', "She left .", '" Why ? " he asked .'],
        ),
        (
            "en",
            "J. Doe didn't go to the U.S. He paid $3.50.",
            ["J. Doe did n't go to the U.S.", "He paid $ 3.50 ."],
        ),
        (
            "en",
            "Dam bursts\nThe dam burst on Friday and two towns flooded.",
            ["Dam bursts", "The dam burst on Friday and two towns flooded ."],
        ),
        (
            "da",
            "Den 3. maj kl. 14 vandt de. Stillingen blev 2. Så festede de.",
            ["Den 3. maj kl. 14 vandt de .", "Stillingen blev 2 .", "Så festede de ."],
        ),
        (
            "tr",
            "Prof. Ak 2. Lig'de oynadı. Sonra ayrıldı.",
            ["Prof. Ak 2. Lig'de oynadı .", "Sonra ayrıldı ."],
        ),
        ("es", "La Sra. Gil habló. ¿Ganó? Sí.", ["La Sra. Gil habló .", "¿ Ganó ?", "Sí ."]),
    ],
)
def test_sentences(code, text, expected):
    assert sentences(text, code) == expected


def test_a_run_without_punctuation_is_parsed_in_parts():
    lengths = [len(sentence.split()) for sentence in sentences("word " * 500)]
    assert sum(lengths) == 500
    assert max(lengths) <= MAX_SENTENCE_WORDS


@given(synthetic.seeds, st.integers(1, 5))
def test_the_best_tree_is_that_of_brute_force(seed, size):
    scores = np.random.default_rng(seed).normal(size=(size, size))

    def is_tree(heads):
        graph = nx.MultiGraph([(word, head) for word, head in enumerate(heads) if word != head])
        graph.add_nodes_from(range(size))
        return nx.is_tree(graph)

    ranked = sorted(product(range(size), repeat=size), key=lambda h: -scores[range(size), h].sum())
    assert tuple(best_tree(scores)) == next(filter(is_tree, ranked))


@given(synthetic.seeds, st.integers(6, 25), st.sampled_from([-3, 0, 3]))
def test_a_large_tree_scores_as_that_of_networkx(seed, size, rootedness):
    generator = np.random.default_rng(seed)
    scores = generator.integers(9, size=(size, size))  # With ties, and nested cycles.
    scores = scores + 2 * scores.T + rootedness * np.eye(size)
    graph = nx.DiGraph()
    for (word, head), score in np.ndenumerate(scores):
        graph.add_edge(-1 if word == head else head, word, weight=score - 1000 * (word == head))
    best = nx.maximum_spanning_arborescence(graph).size("weight") + 1000
    heads = best_tree(scores)
    tree = nx.DiGraph((-1 if word == head else head, word) for word, head in enumerate(heads))
    assert nx.is_arborescence(tree) and tree.out_degree(-1) == 1
    assert scores[range(size), heads].sum() == best


def test_padding_does_not_change_what_a_sentence_reads_as():
    torch.manual_seed(0)
    reader = SentenceReader(ReaderConfig(encoders={}, width=6, hidden=8, depth=2)).eval()
    short, long = torch.randn(3, 6), torch.randn(9, 6)
    padded = reader(Sentences.pad([short, long]))[0, :3]
    assert torch.allclose(padded, reader(Sentences.pad([short]))[0], atol=1e-5)


@given(st.integers(1, 3000), st.sets(st.integers(1, 3000)))
def test_windows_cover_every_piece_once(length, boundaries):
    cuts = windows(length, sorted(b for b in boundaries if b < length))
    assert [piece for start, end in cuts for piece in range(start, end)] == list(range(length))
    assert all(0 < end - start <= 510 for start, end in cuts)


@pytest.mark.parametrize("given", ["nl", "NL", "nl-BE", "Dutch"])
def test_a_language_may_be_given_in_several_ways(given):
    assert language.code(given) == "nl"


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="Use a code"):
        language.code("Klingon")
