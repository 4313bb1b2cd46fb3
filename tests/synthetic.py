"""Random parsed documents and small untrained heads, for tests that need no encoder."""

import random

import torch
from hypothesis import strategies as st

from subevent_core.document import Document, Mention, Word
from subevent_core.subevents.model import RelationConfig, RelationHead
from subevent_core.subevents.scoring import PairScorer

WIDTH = 16
seeds = st.integers(0, 10_000)


def document(seed, sentences=5, mentions=6):
    """Random trees over words and some commas, with mentions that may share a word."""
    rng = random.Random(seed)
    words, text = [], ""
    for sentence in range(rng.randint(1, sentences)):
        size, first = rng.randint(1, 12), len(words)
        order = rng.sample(range(first, first + size), size)
        heads = {word: rng.choice(order[:n]) if n else None for n, word in enumerate(order)}
        for index in range(first, first + size):
            form = "," if rng.random() < 0.1 else f"w{rng.randrange(30)}"
            words.append(
                Word(form, len(text), len(text) + len(form), sentence, heads[index], "dep")
            )
            text += form + " "
    chosen = rng.choices(words, k=mentions)
    return Document("random", text, "en", tuple(words)).annotated(
        Mention(f"e{n}", word.start, word.end, word.text) for n, word in enumerate(chosen)
    )


def scorer(seed, document, **settings):
    torch.manual_seed(seed)
    config = RelationConfig(
        encoders={"none": (1,)}, width=WIDTH, cost_width=WIDTH, hidden=8, pair_hidden=8, **settings
    )
    head = RelationHead(config).eval().requires_grad_(False)
    return PairScorer(head, document, torch.randn(len(document.words), WIDTH), "main")
