"""Ensembles: a hard vote, or weights from a one-layer network that is trained on dev."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn

from subevent_core.coreference.data import FIRST, SECOND
from subevent_core.coreference.models.outcome import Outcome


def vote(members: Sequence[Outcome]) -> Outcome:
    """Each label's share of the votes. The mean probability breaks a tie."""
    votes = np.mean([np.eye(3)[member.labels] for member in members], axis=0)
    mean = np.mean([member.three_way for member in members], axis=0)
    return _with_sides(0.999 * votes + 0.001 * mean, members)


class Weights(nn.Module):
    """One softmax layer over the members' probabilities."""

    weight: Tensor
    bias: Tensor

    def __init__(self, members: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(3, 3 * members))
        self.register_buffer("bias", torch.full((3,), -1e4))

    def fit(self, members: Sequence[Outcome], labels: np.ndarray) -> "Weights":
        """Learn from the members' outcomes on dev. A label that dev lacks is never predicted."""
        from sklearn.linear_model import LogisticRegression  # Prediction does not need it.

        # Between no weighting and equal classes, which suits macro F1.
        shares = np.bincount(labels)[labels] ** -0.5
        layer = LogisticRegression(max_iter=1000)
        layer.fit(_inputs(members), labels, shares / shares.mean())
        rows = layer.classes_[-len(layer.coef_) :]
        self.bias[layer.classes_] = 0
        self.weight[rows] = torch.from_numpy(layer.coef_).to(self.weight)
        self.bias[rows] = torch.from_numpy(layer.intercept_).to(self.bias)
        return self

    def forward(self, members: Sequence[Outcome]) -> Outcome:
        scores = _inputs(members) @ self.weight.cpu().numpy().T + self.bias.cpu().numpy()
        return _with_sides(softmax(scores, axis=1), members)


def _inputs(members: Sequence[Outcome]) -> np.ndarray:
    return np.hstack([member.three_way for member in members])


def _with_sides(three_way: np.ndarray, members: Sequence[Outcome]) -> Outcome:
    """Share part-whole between its two directions as the members do together."""
    sides = np.sum([m.probabilities[:, [FIRST, SECOND]] for m in members], axis=0) + 1e-12
    parts = three_way[:, 1:2] * sides / sides.sum(1, keepdims=True)
    return Outcome.likeliest(np.hstack([three_way[:, :1], parts, three_way[:, 2:]]))
