"""Subevent Lens: how the events in a text nest inside each other, and why a model thinks so."""

from pathlib import Path
from typing import TYPE_CHECKING

from subevent_core.document import Document, Mention, Relation, Word
from subevent_core.errors import InputError, LensError, ModelError

if TYPE_CHECKING:
    from subevent_core.lens import Lens

__all__ = [
    "Document",
    "InputError",
    "LensError",
    "Mention",
    "ModelError",
    "Relation",
    "Word",
    "load",
]


def load(
    model: str | Path = "fast",
    *,
    parser: str = "builtin",
    device: str | None = None,
    precision: str | None = None,
) -> "Lens":
    """Load a model by name or folder. Its encoder is downloaded on first use.

    Args:
        parser: `builtin`, or `trankit` once it is set up.
        device: `cpu`, `cuda`, `cuda:N` or `mps`. By default CUDA when there is one.
        precision: The encoder's: `float32` or `bfloat16`. By default the faster on this hardware.
    """
    from subevent_core.lens import Lens  # Importing PyTorch takes seconds.

    return Lens(model, parser=parser, device=device, precision=precision)
