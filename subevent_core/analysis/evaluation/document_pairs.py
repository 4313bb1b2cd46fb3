"""Lay predictions over gold documents, pair by pair. Mentions are matched by their offsets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from subevent_core import limits
from subevent_core.analysis.run import CATEGORIES, MAX_PAIRS, MEASURES, Unmatched
from subevent_core.document import LABELS, NOREL, Document, Mention, Relation, mirrored
from subevent_core.scoring.protocols import pair_weight

if TYPE_CHECKING:
    from subevent_core.subevents.scoring import PairScores

_NONE = LABELS.index(NOREL)
_MIRRORED = [LABELS.index(mirrored(label)) for label in LABELS]


class DocumentPairs:
    """Every pair of a document's gold and predicted mentions, as columns of `Run.pairs`.

    Args:
        gold: The annotation.
        found: The same text with its language, words and the system's mentions.
    """

    def __init__(self, gold: Document, found: Document, *, article: str = "") -> None:
        self.gold = replace(gold, language=found.language, relations=())
        right, predicted = _by_span(gold.mentions), _by_span(found.mentions)
        spans = sorted(right.keys() | predicted.keys())
        limits.check(gold.id, len(spans) * (len(spans) - 1) // 2, MAX_PAIRS, "pairs")
        place = {span: index for index, span in enumerate(spans)}
        self._found = {mention.id: place[span] for span, mention in predicted.items()}
        self.mentions = [right.get(span) or predicted[span] for span in spans]
        self.in_gold = np.array([span in right for span in spans], dtype=bool)
        self.categories = found.language or "", gold.topic or "", article
        a, b = np.triu_indices(len(spans), 1)
        self.columns: dict[str, np.ndarray] = {"a": a, "b": b}
        self._locate(found)
        rows = self._rows(gold.relations, {m.id: place[span] for span, m in right.items()})
        self._set("gold", np.int8(_NONE), rows, [LABELS.index(r.label) for r in gold.relations])
        self._set("rows", np.int32(0), rows, [relation.rows for relation in gold.relations])
        weights = [pair_weight(relation, gold.protocol) for relation in gold.relations]
        self._set("published_weight", np.float64(pair_weight(None, gold.protocol)), rows, weights)

    def __len__(self) -> int:
        return len(self.columns["a"])

    def add_scores(self, scores: "PairScores", prefix: str = "") -> None:
        """Take a model's output, as the predictions or, with a prefix, the published ones."""
        places = np.array([self._found[m.id] for m in scores.document.mentions], dtype=int)
        a, b = places[scores.pairs].T
        # A mention that took a gold one's span may now come before a neighbour.
        order = np.where((a > b)[:, None], _MIRRORED, range(len(LABELS)))
        labels = order[np.arange(len(order)), scores.labels]
        rows = self._row(np.minimum(a, b), np.maximum(a, b))
        self._predict(rows, labels, np.take_along_axis(scores.probabilities, order, 1), prefix)
        for name in ("path_length", "candidates", "kept"):
            self.columns[name][rows] = getattr(scores, name)

    def add_relations(self, relations: Sequence[Relation]) -> None:
        """Take listed predictions. Only the probability of the listed label is known."""
        labels = np.array([LABELS.index(relation.label) for relation in relations], dtype=int)
        probabilities = np.full((len(relations), len(LABELS)), np.nan)
        given = np.array([relation.probability for relation in relations], dtype=float)
        probabilities[np.arange(len(labels)), labels] = given
        self._predict(self._rows(relations, self._found), labels, probabilities, "")

    def unmatched(self) -> Iterable[Unmatched]:
        """The predicted relations of mentions that the gold lacks."""
        a, b, labels = (self.columns[name] for name in ("a", "b", "predicted"))
        for row in np.flatnonzero(~(self.in_gold[a] & self.in_gold[b]) & (labels != _NONE)):
            texts = self.mentions[a[row]].text, self.mentions[b[row]].text
            reason = "a mention is not in the gold"
            yield Unmatched(self.gold.id, *texts, LABELS[labels[row]], reason, scored=True)

    def _locate(self, found: Document) -> None:
        ends = [word.end for word in found.words]
        spans = np.array([(m.start, m.end - 1) for m in self.mentions], dtype=int).reshape(-1, 2)
        words = np.searchsorted(ends, spans, side="right").clip(max=len(ends) - 1)
        sentences = np.array([word.sentence for word in found.words])[words]
        bounds = [(found.words[s[0]].start, found.words[s[-1]].end) for s in found.sentences()]
        self.contexts = []
        for mention, (first, last) in zip(self.mentions, sentences, strict=True):
            start, end = min(bounds[first][0], mention.start), max(bounds[last][1], mention.end)
            self.contexts.append((found.text[start:end], mention.start - start))
        self.columns |= {name: np.full(len(self), np.nan, np.float32) for name in MEASURES}
        a, b = self.columns["a"], self.columns["b"]
        self.columns["word_distance"][:] = words[b, 0] - words[a, 0]
        self.columns["sentence_distance"][:] = sentences[b, 0] - sentences[a, 0]

    def _predict(self, rows: np.ndarray, labels: np.ndarray, p: np.ndarray, prefix: str) -> None:
        self._set(f"{prefix}predicted", np.int8(_NONE), rows, labels)
        for index in range(len(LABELS)):
            self._set(f"{prefix}p{index}", np.float32("nan"), rows, p[:, index])

    def _set(self, name: str, default: np.generic, rows: np.ndarray, values: object) -> None:
        self.columns[name] = np.full(len(self), default)
        self.columns[name][rows] = values

    def _rows(self, relations: Sequence[Relation], place: dict[str, int]) -> np.ndarray:
        ends = np.array([(place[r.source], place[r.target]) for r in relations], dtype=int)
        return self._row(*ends.reshape(-1, 2).T)

    def _row(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(a * len(self.mentions) - a * (a + 1) // 2 + b - a - 1)


def joined(parts: Sequence[DocumentPairs]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`Run.pairs` and `Run.mentions` for these documents, with the columns that all have."""
    shared = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
    columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in shared}
    group = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    first = np.cumsum([0, *(len(part.mentions) for part in parts)])[group]
    pairs = pd.DataFrame(
        columns | {"a": columns["a"] + first, "b": columns["b"] + first, "group": group}
    ).assign(weight=1.0)
    for index, name in enumerate(CATEGORIES):
        pairs[name] = pd.Categorical([part.categories[index] for part in parts])[group]
    mentions = [
        (mention.id, mention.text, *context, mention.start, in_gold)
        for part in parts
        for mention, context, in_gold in zip(
            part.mentions, part.contexts, part.in_gold, strict=True
        )
    ]
    names = ["id", "text", "context", "offset", "start", "in_gold"]
    kinds = dict(zip(names, (str, str, str, int, int, bool), strict=True))
    return pairs, pd.DataFrame(mentions, columns=names).astype(kinds)


def _by_span(mentions: Iterable[Mention]) -> dict[tuple[int, int, int], Mention]:
    """Mentions that share their offsets are told apart by their order."""
    seen: Counter[tuple[int, int]] = Counter()
    spans = {}
    for mention in mentions:
        seen[span := (mention.start, mention.end)] += 1
        spans[*span, seen[span]] = mention
    return spans
