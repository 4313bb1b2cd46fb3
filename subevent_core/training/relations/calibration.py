"""Choose each protocol's operating point on dev: its calibration and thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import uniform_filter1d
from scipy.optimize import minimize
from scipy.special import log_softmax

from subevent_core.document import LABELS, NOREL, SUBEVENT_LABELS, Document
from subevent_core.scoring.f1 import Score, link_score
from subevent_core.scoring.protocols import pair_weight
from subevent_core.subevents.decoding import SAME, OperatingPoint, decode

_THRESHOLDS = [0.001, 0.003, 0.01, 0.02, 0.035, *np.arange(0.05, 0.91, 0.025).round(3).tolist()]
_COREF_THRESHOLDS = (0.5, 0.45, 0.4, 0.35, 0.3)
#: Precision is put before recall only while that keeps this share of the best F1.
_AFFORDABLE = 0.9


def gold_labels(
    document: Document, pairs: np.ndarray, protocol: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's gold label index, and its weight under `protocol`."""
    ids = [mention.id for mention in document.mentions]
    listed = {(relation.source, relation.target): relation for relation in document.relations}
    found = [listed.get((ids[source], ids[target])) for source, target in pairs.tolist()]
    labels = [LABELS.index(relation.label if relation else NOREL) for relation in found]
    weights = [pair_weight(relation, protocol) for relation in found]
    return np.array(labels, dtype=int), np.array(weights, dtype=float)


@dataclass(frozen=True)
class Scored:
    """A gold document with raw scores, of shape (pairs, labels), for some of its pairs."""

    document: Document
    pairs: np.ndarray
    scores: np.ndarray
    corpus: str = ""


def choose_point(dev: Sequence[Scored], protocol: str, output: str) -> OperatingPoint:
    """The point with the best F1 under `protocol`, the links of each corpus counting alike.

    For `all-pairs` it keeps precision no lower than recall, unless that costs much F1.
    """
    labels, weights = _gold(dev, protocol)
    corpus = np.repeat([s.corpus for s in dev], [len(s.pairs) for s in dev])
    for own in corpus == np.unique(corpus)[:, None]:
        weights[own] /= max(weights[own] @ (labels[own] < SAME), 1)
    pairs, scores = _joined(dev)
    point = _calibrated(scores, labels, weights, output)

    # mSubEvent's links are not closed, and its protocol scores too few pairs to decode from.
    point = replace(point, hierarchy=protocol != "msubevent")
    probabilities = point.probabilities(scores)

    def coreference(threshold: float) -> float:
        merged = decode(
            pairs, probabilities, replace(point, threshold=1, coref_threshold=threshold)
        )
        found, gold = merged == SAME, labels == SAME
        score = Score(weights @ (found & gold), weights @ found, weights @ gold)
        return score.f1 * (score.precision >= score.recall)

    point = replace(point, coref_threshold=max(_COREF_THRESHOLDS, key=coreference))
    points = [replace(point, threshold=threshold) for threshold in _THRESHOLDS]
    found = [link_score(decode(pairs, probabilities, p), labels, weights) for p in points]
    # Dev sets are small, so a threshold is judged together with its neighbours.
    smoothed = uniform_filter1d([score.f1 for score in found], 3, mode="nearest")
    enough = _AFFORDABLE * max(score.f1 for score in found)
    finds = [score.f1 >= enough for score in found]
    precise = [protocol != "all-pairs" or s.precision >= s.recall for s in found]
    # The two ends have a neighbour on one side only, and are never chosen.
    inner = range(1, len(points) - 1)
    return points[
        max(inner, key=lambda n: (finds[n], precise[n], smoothed[n], -abs(_THRESHOLDS[n] - 0.5)))
    ]


def score_at(dev: Sequence[Scored], point: OperatingPoint, protocol: str) -> Score:
    """The micro score over the subevent labels at `point`. Links in unscored pairs are missed."""
    pairs, scores = _joined(dev)
    found = link_score(decode(pairs, point.probabilities(scores), point), *_gold(dev, protocol))
    links = (r for s in dev for r in s.document.relations if r.label in SUBEVENT_LABELS)
    return Score(found.correct, found.predicted, sum(pair_weight(r, protocol) for r in links))


def _joined(dev: Sequence[Scored]) -> tuple[np.ndarray, np.ndarray]:
    """The pairs and scores of all documents, as if they were one with no pairs across them."""
    offsets = np.cumsum([0, *(len(scored.document.mentions) for scored in dev[:-1])])
    pairs = [scored.pairs + offset for scored, offset in zip(dev, offsets, strict=True)]
    return np.concatenate(pairs), np.concatenate([scored.scores for scored in dev])


def _gold(dev: Sequence[Scored], protocol: str) -> tuple[np.ndarray, np.ndarray]:
    labels, weights = zip(*(gold_labels(s.document, s.pairs, protocol) for s in dev), strict=True)
    return np.concatenate(labels), np.concatenate(weights)


def _calibrated(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray, output: str
) -> OperatingPoint:
    """One temperature and a bias for each label, by maximum likelihood. Directions share a bias."""

    def point(values: np.ndarray) -> OperatingPoint:
        temperature, link, same = values.tolist()
        return OperatingPoint(output=output, temperature=temperature, bias=(link, link, same, 0.0))

    def loss(values: np.ndarray) -> float:
        logs = log_softmax(scores / values[0] + point(values).bias, axis=1)
        return -float(np.average(logs[np.arange(len(labels)), labels], weights=weights))

    return point(minimize(loss, [1.0, 0.0, 0.0], bounds=[(0.3, 5), (-6, 6), (-6, 6)]).x.round(3))
