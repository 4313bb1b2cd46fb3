"""Self-ensembling and self-distillation: a model's own past weights as result or teacher."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.optim.swa_utils import get_swa_multi_avg_fn


class RunningMean:
    """The mean of the weights over every step that was added."""

    def __init__(self, weights: Sequence[Tensor]) -> None:
        self.mean = [torch.zeros_like(weight) for weight in weights]
        self.steps = torch.zeros((), dtype=torch.long)

    def add(self, weights: Sequence[Tensor]) -> None:
        get_swa_multi_avg_fn()(self.mean, list(weights), int(self.steps))
        self.steps += 1

    def state(self) -> list[Tensor]:
        """The tensors that a checkpoint must hold."""
        return [*self.mean, self.steps]


class RecentMean:
    """The mean of the weights over the last `size` steps that were added."""

    def __init__(self, weights: Sequence[Tensor], size: int) -> None:
        self._recent = [weight.new_zeros(size, *weight.shape) for weight in weights]
        self.steps = torch.zeros((), dtype=torch.long)

    def add(self, weights: Sequence[Tensor]) -> None:
        for recent, weight in zip(self._recent, weights, strict=True):
            recent[int(self.steps) % len(recent)] = weight.detach()
        self.steps += 1

    @property
    def mean(self) -> list[Tensor]:
        return [recent[: int(self.steps)].mean(0) for recent in self._recent]

    def state(self) -> list[Tensor]:
        """The tensors that a checkpoint must hold."""
        return [*self._recent, self.steps]


@contextmanager
def using(weights: Sequence[Tensor], values: Sequence[Tensor]) -> Iterator[None]:
    """Give the weights other values for a while."""
    own = [weight.data for weight in weights]
    try:
        for weight, value in zip(weights, values, strict=True):
            weight.data = value
        yield
    finally:
        for weight, value in zip(weights, own, strict=True):
            weight.data = value


def distillation_loss(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """The mean squared error between softmax(scores / temperature) of student and teacher."""
    learned, taught = ((scores.float() / temperature).softmax(-1) for scores in (student, teacher))
    return torch.nn.functional.mse_loss(learned, taught)
