"""Self-ensembling and self-distillation, checked against weights recorded at every step."""

import pytest
import torch
from torch import nn

from subevent_core.training.averaging import distillation_loss
from subevent_core.training.loop import Schedule, fit

STEPS = 12


class Recorder:
    """A task that notes the weights that each student and teacher pass ran with."""

    def __init__(self):
        generator = torch.Generator().manual_seed(0)
        self.inputs = torch.randn(STEPS, 8, 4, generator=generator)
        self.gold = torch.randint(3, (STEPS, 8), generator=generator)
        self.students, self.teachers = [], []

    def batches(self, random):
        return range(STEPS)

    def forward(self, model, batch):
        (self.students if model.training else self.teachers).append(model.weight.detach().clone())
        return [(model(self.inputs[batch]), self.gold[batch])]

    def score(self, model):
        return 0.0


def trained(**settings):
    torch.manual_seed(0)
    model, task = nn.Linear(4, 3, bias=False), Recorder()
    schedule = Schedule(epochs=1, learning_rate=0.1, constant_rate=True, **settings)
    fit(model, task, schedule, seed=0, dtype=torch.float32)
    return model.weight.detach(), task


@pytest.mark.parametrize(("warmup", "skipped"), [(1, 0), (2, 6), (3, 4), (4, 3), (5, 2), (6, 2)])
def test_the_result_is_the_mean_of_the_steps_after_the_warm_up(warmup, skipped):
    last, plain = trained()
    after_each_step = torch.stack([*plain.students[1:], last])
    averaged, _ = trained(ensemble_warmup=warmup)
    assert torch.allclose(averaged, after_each_step[skipped:].mean(0), atol=1e-6)
    assert not torch.allclose(averaged, after_each_step[skipped + 1 :].mean(0), atol=1e-4)


@pytest.mark.parametrize("size", [1, 3, 5])
def test_the_teacher_is_the_mean_of_the_last_k_steps(size):
    _, task = trained(distil_steps=size)
    after_each_step = torch.stack(task.students[1:])
    assert len(task.teachers) == STEPS - 1
    for done, teacher in enumerate(task.teachers, 1):
        assert torch.allclose(teacher, after_each_step[:done][-size:].mean(0), atol=1e-6)


def test_the_teacher_pulls_only_as_far_as_its_weight_says():
    plain, _ = trained()
    assert torch.equal(trained(distil_steps=3, distil_weight=0.0)[0], plain)
    assert not torch.allclose(trained(distil_steps=3, distil_weight=20.0)[0], plain, atol=1e-3)


def test_the_temperature_is_inside_the_softmax():
    student, teacher = torch.tensor([[2.0, 0.0, -1.0]]), torch.tensor([[0.5, 1.0, 3.0]])
    p, q = ((z / 4).exp() / (z / 4).exp().sum() for z in (student, teacher))
    assert distillation_loss(student, teacher, 4) == pytest.approx(((p - q) ** 2).mean())
