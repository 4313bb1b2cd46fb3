"""The processes that share a command under torchrun or Accelerate. Alone, it needs no PyTorch."""

import os
from typing import Any, TypeVar

T = TypeVar("T")


class Team:
    """Process 0 writes. All of them compute."""

    def __init__(self) -> None:
        self.rank, self.size = 0, 1
        if "WORLD_SIZE" in os.environ:
            from subevent_core import processes

            self.rank, self.size = processes.rank(), processes.count()
            processes.wait()

    def gathered(self, value: T) -> list[T]:
        """Every process's `value`, in order of rank."""
        values: list[Any] = [value] * self.size
        if self.size > 1:
            from torch import distributed

            distributed.all_gather_object(values, value)
        return values
