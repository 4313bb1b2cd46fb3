"""Choose each protocol's operating point on dev: its calibration and threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import uniform_filter1d
from scipy.optimize import minimize
from scipy.special import log_softmax

from subevent_core.document import LABELS, NOREL, Document
from subevent_core.scoring.f1 import Score, link_score
from subevent_core.scoring.protocols import origin, pair_weight
from subevent_core.subevents.decoding import SAME, OperatingPoint, decode

_THRESHOLDS = np.arange(0.1, 0.71, 0.025).round(3).tolist()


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


def choose_point(dev: Sequence[Scored], protocol: str, output: str) -> OperatingPoint:
    """The point with the best F1 under `protocol`, the links of each corpus counting alike.

    For `all-pairs` it keeps precision no lower than recall.
    """
    labels, weights = _gold(dev, protocol)
    corpus = np.repeat([origin(s.document).corpus for s in dev], [len(s.pairs) for s in dev])
    for own in corpus == np.unique(corpus)[:, None]:
        weights[own] /= max(weights[own] @ (labels[own] < SAME), 1)
    pairs, scores = _joined(dev)
    point = _calibrated(scores, labels, weights, output)

    # mSubEvent's links are not closed, and its protocol scores too few pairs to decode from.
    point = replace(point, hierarchy=protocol != "msubevent")
    probabilities = point.probabilities(scores)
    points = [replace(point, threshold=threshold) for threshold in _THRESHOLDS]
    found = [link_score(decode(pairs, probabilities, p), labels, weights) for p in points]
    # Dev sets are small, so a threshold is judged together with its neighbours.
    smoothed = uniform_filter1d([score.f1 for score in found], 3, mode="nearest")
    allowed = [protocol != "all-pairs" or s.precision >= s.recall > 0 for s in found]
    return points[max(range(len(points)), key=lambda index: (allowed[index], smoothed[index]))]


def score_at(dev: Sequence[Scored], point: OperatingPoint, protocol: str) -> Score:
    """The micro score over the subevent labels, decoded at `point`."""
    pairs, scores = _joined(dev)
    return link_score(decode(pairs, point.probabilities(scores), point), *_gold(dev, protocol))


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
