"""Scores of parses, mentions and relations against gold documents, from 0 to 100."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from subevent_core.document import LABELS, NOREL, Document, Relation
from subevent_core.scoring.f1 import Score, link_score
from subevent_core.scoring.protocols import pair_weight

#: Each gold document with its prediction.
Paired = Iterable[tuple[Document, Document]]


def attachment(paired: Paired) -> tuple[float, float]:
    """UAS and LAS over all words, punctuation included and label subtypes left out."""
    words = heads = labels = 0
    for gold, predicted in paired:
        for right, word in zip(gold.words, predicted.words, strict=True):
            words += 1
            heads += right.head == word.head
            same_label = right.label.partition(":")[0] == word.label.partition(":")[0]
            labels += right.head == word.head and same_label
    return 100 * heads / words, 100 * labels / words


def mention_score(paired: Paired) -> Score:
    """A mention is right when its offsets are exactly those of a gold mention."""
    correct = predicted = gold = 0
    for documents in paired:
        right, found = ({(m.start, m.end) for m in d.mentions} for d in documents)
        correct += len(right & found)
        predicted, gold = predicted + len(found), gold + len(right)
    return Score(correct, predicted, gold)


def relation_score(paired: Paired, protocol: str = "all-pairs") -> Score:
    """The micro score over the two subevent labels. Pairs are matched by their offsets."""
    gold, found, weights = [], [], []
    for documents in paired:
        right, guessed = map(_by_offsets, documents)
        for key in right.keys() | guessed.keys():
            gold.append(LABELS.index(right[key].label if key in right else NOREL))
            found.append(LABELS.index(guessed[key].label if key in guessed else NOREL))
            weights.append(pair_weight(right.get(key), protocol))
    return link_score(np.array(found), np.array(gold), np.array(weights))


def _by_offsets(document: Document) -> dict[object, Relation]:
    seen: Counter[tuple[int, int]] = Counter()
    keys = {}
    for mention in document.mentions:
        seen[span := (mention.start, mention.end)] += 1
        keys[mention.id] = span, seen[span]
    return {(keys[r.source], keys[r.target]): r for r in document.relations}
