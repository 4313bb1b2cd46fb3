"""Several processes under torchrun or `accelerate launch`. A lone process is rank 0 of 1.

Alone, nothing here imports PyTorch.
"""

import atexit
import os
from collections.abc import Sequence
from datetime import timedelta
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

import msgspec

if TYPE_CHECKING:
    from torch import Tensor

T = TypeVar("T")


def rank() -> int:
    """This process's number."""
    return int(os.environ.get("RANK", 0))


def count() -> int:
    """How many processes share the work."""
    return int(os.environ.get("WORLD_SIZE", 1))


def add_up(tensors: Sequence["Tensor"]) -> None:
    """Replace each tensor by its sum over all processes."""
    if count() > 1:
        torch = _joined()
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        torch.distributed.all_reduce(flat)
        for tensor, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(part.view_as(tensor))


def gathered(value: T, kind: type[T]) -> list[T]:
    """Every process's `value`, in order of rank. It travels as MessagePack, not as a pickle."""
    if count() == 1:
        return [value]
    torch, content = _joined(), msgspec.msgpack.encode(value)
    sizes = torch.zeros(count(), dtype=torch.long)
    sizes[rank()] = len(content)
    add_up([sizes])
    parts = [torch.zeros(size, dtype=torch.uint8) for size in sizes.tolist()]
    parts[rank()] = torch.frombuffer(bytearray(content), dtype=torch.uint8)
    add_up(parts)
    return [msgspec.msgpack.decode(part.numpy().tobytes(), type=kind) for part in parts]


def wait() -> None:
    """Return once every process has got here."""
    gathered(0, int)


def _joined() -> ModuleType:
    import torch

    if not torch.distributed.is_initialized():
        backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
        torch.distributed.init_process_group(backend, timeout=timedelta(days=7))
        atexit.register(torch.distributed.destroy_process_group)
    return torch
