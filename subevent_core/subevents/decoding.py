"""From pairwise scores to labels that form a hierarchy."""

from collections import defaultdict
from itertools import product

import numpy as np
from scipy.special import softmax

from subevent_core.document import LABELS
from subevent_core.events.clustering import cluster
from subevent_core.nn.heads import Config

PARENT, CHILD, SAME, NONE = range(len(LABELS))
#: To nest two parts of one whole, a link must pass the threshold by this much. Weak links between
#: siblings change few pairs, but each adds a false level to the hierarchy.
SIBLING_MARGIN = 0.1
#: An event gets no second whole, unrelated to its first, whose link is weaker by this much.
RIVAL_MARGIN = 0.4


class OperatingPoint(Config, frozen=True, kw_only=True):
    """How scores become probabilities and labels, for one way of scoring.

    Attributes:
        output: Whose classifiers to read.
        temperature: Divides the scores before `bias` is added. Both are fitted on dev.
        threshold: The probability that a subevent link needs, which is the bias against NOREL.
        coref_threshold: The probability that coreference needs.
        hierarchy: Decode a consistent hierarchy. If false, each pair is decided alone.
    """

    output: str = "main"
    temperature: float = 1.0
    bias: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    threshold: float = 0.5
    coref_threshold: float = 0.5
    hierarchy: bool = True

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Calibrate raw scores. Shape (pairs, labels)."""
        return np.asarray(softmax(scores / self.temperature + self.bias, axis=1))


def decode(pairs: np.ndarray, probabilities: np.ndarray, point: OperatingPoint) -> np.ndarray:
    """The label index of each pair.

    In a hierarchy, coreference is an equivalence, all mentions of an event share its links, and
    subevent links are transitive and free of cycles.

    Args:
        pairs: Mention indices. Shape (pairs, 2).
        probabilities: Shape (pairs, labels).
    """
    if not point.hierarchy or not len(pairs):
        best = probabilities[:, :NONE].argmax(1)
        needed = np.where(best == SAME, point.coref_threshold, point.threshold)
        return np.where(probabilities[:, :NONE].max(1) >= needed, best, NONE)
    same, mentions = probabilities[:, SAME], pairs.max() + 1
    events = cluster(mentions, pairs, same, point.coref_threshold, by_pair=True)[pairs]
    size = int(events.max()) + 1
    # Both directions of each pair, as parent * size + child.
    links = np.concatenate([events @ [size, 1], events @ [1, size]])
    gains = probabilities[:, [PARENT, CHILD]].T.ravel() - point.threshold
    down, up = np.isin(links, _nest(links, gains, size)).reshape(2, -1)
    return np.select([events[:, 0] == events[:, 1], down, up], [SAME, PARENT, CHILD], NONE)


def _nest(links: np.ndarray, gains: np.ndarray, size: int) -> list[int]:
    """Add links, likeliest first, where they and the links that they imply gain on the whole."""
    keys, index, counts = np.unique(links, return_inverse=True, return_counts=True)
    totals = np.bincount(index, gains)
    gain = dict(zip(keys.tolist(), totals.tolist(), strict=True))
    above: dict[int, set[int]] = defaultdict(set)
    below: dict[int, set[int]] = defaultdict(set)
    likely = np.flatnonzero(totals > 0)
    means = dict(zip(keys[likely].tolist(), (totals / counts)[likely].tolist(), strict=True))
    for key, mean in sorted(means.items(), key=lambda link: -link[1]):
        parent, child = divmod(key, size)
        if parent == child or child in above[parent] or child in below[parent]:
            continue
        if mean <= SIBLING_MARGIN and above[parent] & above[child]:
            continue
        rivals = above[child] - above[parent] - below[parent]
        if any(means.get(rival * size + child, 0) - mean >= RIVAL_MARGIN for rival in rivals):
            continue
        wholes, parts = above[parent] | {parent}, below[child] | {child}
        implied = (a * size + b for a, b in product(wholes, parts) if b not in below[a])
        if sum(gain.get(link, 0.0) for link in implied) > 0:
            for whole in wholes:
                below[whole] |= parts
            for part in parts:
                above[part] |= wholes
    return [parent * size + child for parent, parts in below.items() for child in parts]
