"""The training loop that every model shares."""

import sys
import time
from collections.abc import Sequence
from random import Random
from typing import Annotated, Generic, Protocol, TypeVar, cast

import torch
from msgspec import Meta
from torch import Tensor, nn
from tqdm import tqdm

from subevent_core import paths, processes
from subevent_core.nn.hardware import mixed_precision
from subevent_core.nn.heads import Config
from subevent_core.training.averaging import RecentMean, RunningMean, distillation_loss, using
from subevent_core.training.checkpoints import Checkpoint

Batch = TypeVar("Batch")
Model = TypeVar("Model", bound=nn.Module, contravariant=True)
#: Scores of shape (examples, classes), with each example's class or class probabilities.
Output = tuple[Tensor, Tensor]
Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
_RETRY_SECONDS = 1800


class Schedule(Config, frozen=True, kw_only=True):
    """How to optimise, with AdamW.

    Attributes:
        learning_rate: The peak. It is reached after 5% of the steps, then falls linearly to 0.
        constant_rate: Keep the learning rate at its peak throughout.
        encoder_rate: The peak for weights under the model's `encoder`, if it should differ.
        patience: Stop after this many epochs without a better dev score.
        batches_per_step: Batches whose gradients are averaged; at least one for each process.
        ensemble_warmup: Self-ensembling's R. The result is the mean of the weights over the steps
            after the first 1/R of training. With 1 it is the mean over all steps; 0 is off.
        distil_steps: Self-distillation's K. The teacher is the mean of the weights over the last
            K steps; 0 is off.
        distil_weight: Of the distillation loss beside the cross-entropy.
        checkpoint_seconds: The time between checkpoints.
    """

    epochs: Count = 10
    learning_rate: Annotated[float, Meta(gt=0)] = 1e-3
    constant_rate: bool = False
    encoder_rate: Amount = 0.0
    weight_decay: Amount = 0.01
    patience: Count = 5
    batches_per_step: Count = 1
    ensemble_warmup: Annotated[int, Meta(ge=0)] = 0
    distil_steps: Annotated[int, Meta(ge=0)] = 0
    distil_weight: Amount = 1.0
    distil_temperature: Annotated[float, Meta(gt=0)] = 1.0
    checkpoint_seconds: Amount = 60.0


class Task(Protocol[Model, Batch]):
    """What a model learns from."""

    def batches(self, random: Random) -> Sequence[Batch]:
        """One epoch, in the order of training."""

    def forward(self, model: Model, batch: Batch) -> Sequence[Output]:
        """The decisions to learn from. The loss is the sum of their mean cross-entropies."""

    def score(self, model: Model) -> float:
        """The score on dev. Higher is better."""


def fit(
    model: Model,
    task: Task[Model, Batch],
    schedule: Schedule,
    *,
    seed: int,
    dtype: torch.dtype,
    checkpoint: Checkpoint | None = None,
) -> float:
    """Train `model`, leave it with the weights of its best epoch on dev, and return that score.

    A run that finds `checkpoint` goes on from it, and ends as an unbroken run would.
    """
    run = _Run(model, task, schedule, seed, dtype)
    if checkpoint and checkpoint.restore(run.state):
        _say(f"Resuming in epoch {min(int(run.epoch) + 1, schedule.epochs)}")
    elif checkpoint and checkpoint.path.exists():
        _say("Starting afresh: the checkpoint is from other data, models or code, or is damaged.")
    processes.wait()
    saved, per_step = time.monotonic(), max(schedule.batches_per_step, processes.count())
    layout, quiet = "{l_bar}{bar}| {remaining} left", True if processes.rank() else None
    log = _Log()
    with tqdm(desc="Training", total=1, initial=0, bar_format=layout, disable=quiet) as bar:
        while run.epoch < schedule.epochs and run.stale < schedule.patience:
            batches = list(enumerate(task.batches(Random(f"{seed} {int(run.epoch)}"))))
            steps = [batches[i : i + per_step] for i in range(0, len(batches), per_step)]
            while run.step < len(steps):
                done = (int(run.epoch) + (int(run.step) + 0.5) / len(steps)) / schedule.epochs
                run.learn(steps[int(run.step)], done)
                bar.update(done - bar.n)
                if bar.disable:
                    log.update(done)
                due = time.monotonic() - saved >= schedule.checkpoint_seconds
                if checkpoint and due:
                    stored = _store(checkpoint, run)
                    saved = time.monotonic() + (0 if stored else _RETRY_SECONDS)
            _say(f"epoch {int(run.epoch) + 1} of {schedule.epochs}: dev {run.end_epoch():.1f}")
    for weight, best in zip(run.weights, run.best, strict=True):
        weight.data.copy_(best)
    model.eval()
    if checkpoint:
        checkpoint.end(run.state)
    return float(run.best_score)


class _Run(Generic[Model, Batch]):
    """A run's state. All of it is in the tensors of `state`, which are updated in place."""

    def __init__(
        self,
        model: Model,
        task: Task[Model, Batch],
        schedule: Schedule,
        seed: int,
        dtype: torch.dtype,
    ) -> None:
        self.model, self.task, self.schedule, self.seed = model, task, schedule, seed
        named = {name: w for name, w in model.named_parameters() if w.requires_grad}
        self.weights = list(named.values())
        self.precision = lambda: mixed_precision(self.weights[0].device, dtype)
        self.gradients = [torch.zeros_like(weight) for weight in self.weights]
        groups = [
            {
                "params": [w for n, w in named.items() if n.startswith("encoder") == own],
                "peak": peak,
            }
            for own, peak in [
                (False, schedule.learning_rate),
                (True, schedule.encoder_rate or schedule.learning_rate),
            ]
        ]
        self.optimiser = torch.optim.AdamW(
            groups, lr=0, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
        )
        for weight, gradient in zip(self.weights, self.gradients, strict=True):
            weight.grad = gradient
        self.optimiser.step()  # Moves nothing, and makes the state that a checkpoint fills.
        self.best = [weight.detach().clone() for weight in self.weights]
        self.best_score = torch.tensor(-torch.inf, dtype=torch.float64)
        self.epoch, self.step, self.stale = (torch.zeros((), dtype=torch.long) for _ in range(3))
        self.ensemble = RunningMean(self.weights if schedule.ensemble_warmup else [])
        self.teacher = RecentMean(self.weights, schedule.distil_steps)
        self.state = [
            *(weight.data for weight in self.weights),
            *(tensor for state in self.optimiser.state.values() for tensor in state.values()),
            *self.best,
            *self.ensemble.state(),
            *self.teacher.state(),
            *(self.best_score, self.epoch, self.step, self.stale),
        ]

    def learn(self, batches: Sequence[tuple[int, Batch]], done: float) -> None:
        """One step on numbered batches, when the share `done` of training has passed."""
        schedule = self.schedule
        self.optimiser.zero_grad(set_to_none=False)
        for number, batch in batches[processes.rank() :: processes.count()]:
            # Seeded for each batch, so that neither a restart nor more processes change dropout.
            torch.manual_seed(Random(f"{self.seed} {int(self.epoch)} {number}").getrandbits(62))
            self._add_gradient(batch, 1 / len(batches))
        processes.add_up(self.gradients)
        nn.utils.clip_grad_norm_(self.weights, 2.0, foreach=True)
        for group in self.optimiser.param_groups:
            share = 1 if schedule.constant_rate else min(done / 0.05, (1 - done) / 0.95)
            group["lr"] = group["peak"] * share
        self.optimiser.step()
        self.step += 1
        if schedule.distil_steps:
            self.teacher.add(self.weights)
        if schedule.ensemble_warmup == 1 or done * schedule.ensemble_warmup > 1:
            self.ensemble.add(self.weights)

    def end_epoch(self) -> float:
        """Score on dev, and keep the weights if they are the best so far."""
        values = self.ensemble.mean if self.ensemble.steps else [w.data for w in self.weights]
        with using(self.weights, values), torch.no_grad(), self.precision():
            score = torch.tensor(self.task.score(self.model.eval()), dtype=torch.float64)
        processes.add_up([score.div_(processes.count())])  # So that all stop at the same epoch.
        last = self.epoch + 1 == self.schedule.epochs
        if self.ensemble.steps or not self.schedule.ensemble_warmup or last:
            self.stale += 1
            if score > self.best_score:
                self.best_score.copy_(score)
                self.stale.zero_()
                for best, value in zip(self.best, values, strict=True):
                    best.copy_(value)
        self.epoch += 1
        self.step.zero_()
        return float(score)

    def _add_gradient(self, batch: Batch, share: float) -> None:
        """Running out of GPU memory halves a batch that is a list, and goes on."""
        try:
            found = torch.autograd.grad(self._loss(batch) * share, self.weights, allow_unused=True)
        except torch.OutOfMemoryError:
            if not isinstance(batch, list) or len(batch) < 2:
                raise
        else:
            for total, gradient in zip(self.gradients, found, strict=True):
                if gradient is not None:
                    total.add_(gradient)
            return
        for half in (batch[::2], batch[1::2]):
            self._add_gradient(cast(Batch, half), share * len(half) / len(batch))

    def _loss(self, batch: Batch) -> Tensor:
        taught: Sequence[Output] = []
        if self.teacher.steps:
            with using(self.weights, self.teacher.mean), torch.no_grad(), self.precision():
                taught = self.task.forward(self.model.eval(), batch)
        with self.precision():
            outputs = self.task.forward(self.model.train(), batch)
        losses = [nn.functional.cross_entropy(scores.float(), gold) for scores, gold in outputs]
        for (student, _), (teacher, _) in zip(outputs, taught, strict=False):
            error = distillation_loss(student, teacher, self.schedule.distil_temperature)
            losses.append(self.schedule.distil_weight * error)
        return torch.stack(losses).sum()


def _store(checkpoint: Checkpoint, run: _Run[Model, Batch]) -> bool:
    """Without room for a checkpoint, training goes on only if there is room for the model."""
    try:
        checkpoint.store(run.state)
    except paths.WriteError as error:
        numbers = sum(tensor.numel() for tensor in run.model.state_dict().values())
        paths.check_room(checkpoint.path.parent, 2 * numbers)
        _say(f"{error} Training goes on, but a kill would lose what it learns until then.")
        return False
    return True


class _Log:
    """Progress as a line a minute, where standard error is no terminal and shows no bar."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None
        self._said = time.monotonic()

    def update(self, done: float) -> None:
        now = time.monotonic()
        start, begun = self._first = self._first or (now, done)
        if now - self._said >= 60 and done > begun:
            left = tqdm.format_interval((now - start) / (done - begun) * (1 - done))
            _say(f"Training: {done:.0%}, {left} left")
            self._said = now


def _say(message: str) -> None:
    if not processes.rank():
        tqdm.write(message, file=sys.stderr)
