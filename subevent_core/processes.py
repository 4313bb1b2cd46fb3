"""Several processes under torchrun or `accelerate launch`. A lone process is rank 0 of 1."""

import atexit
import os
from collections.abc import Sequence
from datetime import timedelta

import torch
from torch import Tensor, distributed


def rank() -> int:
    """This process's number."""
    return int(os.environ.get("RANK", 0))


def count() -> int:
    """How many processes share the work."""
    return int(os.environ.get("WORLD_SIZE", 1))


def add_up(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor by its sum over all processes."""
    if count() > 1:
        _join()
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(part.view_as(tensor))


def wait() -> None:
    """Return once every process has got here."""
    add_up([torch.zeros(1)])


def _join() -> None:
    if not distributed.is_initialized():
        backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
        distributed.init_process_group(backend, timeout=timedelta(days=7))
        atexit.register(distributed.destroy_process_group)
