"""The choice of device and precision."""

import os

import torch

from subevent_core.errors import InputError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or CUDA when there is one and else the CPU.

    Under torchrun or Accelerate, each process on a machine takes its own GPU.
    """
    if name in (None, "auto", "cuda") and torch.cuda.is_available():
        return torch.device(
            "cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count()
        )
    if name in (None, "auto"):
        return torch.device("cpu")
    known = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name not in known:
        raise InputError(f'device "{name}" is not available. Use {" or ".join(known)}.')
    return torch.device(str(name))


def choose_dtype(device: torch.device, precision: str | None = None) -> torch.dtype:
    """The named precision, or bfloat16 where the hardware has instructions for it.

    Without such instructions bfloat16 is several times slower than float32.
    """
    if precision not in (None, "auto"):
        if precision not in PRECISIONS:
            raise InputError(f'precision "{precision}" is unknown. Use float32 or bfloat16.')
        return PRECISIONS[precision]
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    """A context in which matrix products run in `dtype`."""
    return torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16)
