"""Scores of parses, mentions and relations against gold documents, from 0 to 100."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from subevent_core.document import NOREL, SUBEVENT_LABELS, Document, Relation

#: Each gold document with its prediction.
Paired = Iterable[tuple[Document, Document]]
#: HiEve's published protocol keeps each unrelated pair with this probability.
HIEVE_NOREL_SHARE = 0.4


@dataclass(frozen=True)
class Score:
    """Precision, recall and F1 from counts, which may be weighted."""

    correct: float
    predicted: float
    gold: float

    @property
    def precision(self) -> float:
        return 100 * self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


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


def pair_weight(gold: Relation | None, protocol: str | None) -> float:
    """How much a pair counts under a protocol, given its gold relation if one is listed."""
    if protocol == "msubevent":
        return gold.rows if gold else 0
    if protocol == "hieve" and (gold is None or gold.label == NOREL):
        return HIEVE_NOREL_SHARE
    return 1


def relation_score(paired: Paired, protocol: str = "all-pairs") -> Score:
    """The micro score over the two subevent labels. Pairs are matched by their offsets."""
    counts: dict[str, float] = defaultdict(float)
    for gold, predicted in paired:
        right, found = _by_offsets(gold), _by_offsets(predicted)
        for key in right.keys() | found.keys():
            weight = pair_weight(right.get(key), protocol)
            truth, guess = (side[key].label if key in side else NOREL for side in (right, found))
            counts["gold"] += weight * (truth in SUBEVENT_LABELS)
            counts["predicted"] += weight * (guess in SUBEVENT_LABELS)
            counts["correct"] += weight * (guess in SUBEVENT_LABELS and guess == truth)
    return Score(counts["correct"], counts["predicted"], counts["gold"])


def _by_offsets(document: Document) -> dict[object, Relation]:
    seen: Counter[tuple[int, int]] = Counter()
    keys = {}
    for mention in document.mentions:
        seen[span := (mention.start, mention.end)] += 1
        keys[mention.id] = span, seen[span]
    return {(keys[r.source], keys[r.target]): r for r in document.relations}
