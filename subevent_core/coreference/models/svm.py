"""The paper's feature baseline: a linear support vector machine."""

from collections.abc import Sequence
from math import log

import numpy as np
import torch
from torch import Tensor, nn

from subevent_core.coreference.data import CLASSES, THREE_WAY, Excerpt
from subevent_core.coreference.models import lexical

_WIDTH = lexical.SIMILARITIES + lexical.PLACES + 3


def features(spans: Sequence[Excerpt], pairs: np.ndarray) -> np.ndarray:
    """Similarities, discourse features and lengths, the same in either order."""
    lengths = lexical.lengths(spans)[pairs]
    similar = lexical.similarities([span.text for span in spans], pairs)
    sizes = [lengths.min(1), lengths.max(1), lengths.min(1) / lengths.max(1)]
    return np.column_stack([similar, lexical.places(spans, pairs), *sizes]).astype(np.float32)


class Svm(nn.Module):
    """Margins as scores. It takes the shorter mention of a part-whole pair for the whole."""

    weight: Tensor
    bias: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(3, _WIDTH))
        self.register_buffer("bias", torch.zeros(3))

    def fit(self, inputs: np.ndarray, groups: np.ndarray, members: Sequence[Sequence[int]]) -> None:
        """Learn to tell `groups` apart. `members` lists the classes in each group."""
        from sklearn.svm import LinearSVC  # Prediction does not need it.

        mean, scale = inputs.mean(0), inputs.std(0).clip(1e-3)
        svm = LinearSVC(class_weight="balanced", dual=False).fit((inputs - mean) / scale, groups)
        weights = svm.coef_ / scale
        planes = np.column_stack([weights, svm.intercept_ - weights @ mean])
        planes = np.vstack([-planes, planes]) if len(members) == 2 else planes
        for plane, classes in zip(torch.from_numpy(planes), members, strict=True):
            for label in (labels := set(THREE_WAY[list(classes)])):
                self.weight[label], self.bias[label] = plane[:-1], plane[-1] - log(len(labels))

    def forward(self, spans: Sequence[Excerpt], pairs: np.ndarray) -> Tensor:
        """Shape (pairs, classes)."""
        inputs = torch.from_numpy(features(spans, pairs)).to(self.weight)
        scores = ((inputs[:, None] * self.weight).sum(-1) + self.bias)[:, THREE_WAY[CLASSES]]
        sides = torch.from_numpy(-lexical.lengths(spans)[pairs]).to(scores).log_softmax(1)
        return scores + nn.functional.pad(sides, (1, 1))
