"""The choice of device and precision, and how much work a device takes at once."""

import os
from dataclasses import dataclass

import torch

from subevent_core.errors import InputError

# On a CPU, PyTorch compiles a kernel for each shape, and each length of text is another shape. Its
# two caches would keep 1,024 each, which takes about 2 GB.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "160")

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}


@dataclass(frozen=True)
class Portions:
    """How work is cut up. Small portions stay in a CPU's cache, and large ones keep a GPU busy.

    Attributes:
        pieces: In one pass of the encoder.
        padded: Texts of unequal length may share a pass. Padding changes how attention is rounded,
            so without it a text's vectors are the same in any company.
        sentence_words: In one pass of the parser or the trigger detector.
        block_cells: Pairs times words, in one block of pairs.
        transport_cells: In the plans that are solved together.
        checks_per_wait: The solver waits for the device once in so many checks of convergence.
    """

    pieces: int
    padded: bool
    sentence_words: int
    block_cells: int
    transport_cells: int
    checks_per_wait: int


ON_CPU = Portions(500, False, 1024, 300_000, 400_000, 1)
ON_GPU = Portions(16_000, True, 16_000, 20_000_000, 20_000_000, 6)


def portions(device: torch.device) -> Portions:
    """The portions that suit `device`."""
    return ON_CPU if device.type == "cpu" else ON_GPU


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
    known += ["mps"] if torch.backends.mps.is_available() else []
    if name not in known:
        raise InputError(f'device "{name}" is not available. Use {" or ".join(known)}.')
    return torch.device(str(name))


def for_heads(device: torch.device) -> torch.device:
    """Where the small networks run when the encoder runs on `device`.

    Apple's GPU has no float64, which transport needs, so it takes the encoder alone.
    """
    return torch.device("cpu") if device.type == "mps" else device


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
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    """A context in which matrix products run in `dtype`."""
    return torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16)
