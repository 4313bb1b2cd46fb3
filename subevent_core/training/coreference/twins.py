"""Hard negatives: the same kind of event in another story, such as a tournament's other year."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from subevent_core.coreference import data, terms
from subevent_core.coreference.data import IDENTICAL, NOT_SAME, Topic
from subevent_core.coreference.models import lexical


def paired(topics: Sequence[Topic], language: str) -> list[Topic]:
    """Each topic with the one whose words are most like its own. All must be different stories.

    Identity pairs are kept, and mentions of the two stories that share a word are not the same.
    Articles are hidden, so that only the sentences can tell the one kind from the other.
    """
    texts = (" ".join(dict.fromkeys(span.context for span in t.spans)).split() for t in topics)
    alike = terms.cosines([terms.weighed(words, language) for words in texts])
    np.fill_diagonal(alike, -1)
    couples = sorted({(min(own), max(own)) for own in enumerate(alike.argmax(1).tolist())})
    return [found for a, b in couples if len((found := _beside(topics[a], topics[b])).pairs)]


def _beside(a: Topic, b: Topic) -> Topic:
    both = data.joined([a, b])
    same = both.pairs[both.gold == IDENTICAL]
    across = np.argwhere(np.ones((len(a.spans), len(b.spans)))) + np.array([0, len(a.spans)])
    across = across[lexical.similarities([span.text for span in both.spans], across)[:, 0] > 0]
    gold = np.repeat([IDENTICAL, NOT_SAME], [len(same), len(across)])
    spans = [replace(span, article="") for span in both.spans]
    whole = Topic(f"{a.name} and {b.name}", spans, np.concatenate([same, across]), gold)
    return whole.take(np.arange(len(gold) if len(across) else 0))
