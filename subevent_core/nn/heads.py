"""What every trained head shares: its file format, and its way in from word vectors."""

import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar, Self

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from subevent_core import processes
from subevent_core.errors import ModelError
from subevent_core.paths import replacing

FORMAT = 3
#: Format 1 split words into pieces in another way, which gives the same pieces only for these.
_READ_ALIKE = ("FacebookAI/xlm-roberta-base", "FacebookAI/roberta-base", "facebook/bart-large-mnli")


class Config(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings that are checked when read from a recipe or a model file."""


class HeadConfig(Config, frozen=True, kw_only=True):
    """A head's settings.

    Attributes:
        encoders: The layers that it reads from each encoder.
        width: Of those layers together. Training fills it in.
    """

    encoders: dict[str, tuple[int, ...]]
    width: int = 0


class Head(nn.Module):
    """A module stored as one safetensors file, with its settings as JSON in the metadata."""

    config_type: ClassVar[type[Config]]
    config: Config

    def save(self, path: Path) -> None:
        """Write the weights in half precision, and buffers as they are.

        An encoder that is a local folder is copied beside them, so that the model can be moved.
        """
        if processes.rank():
            return
        config = _renamed(self.config, lambda number, name: _bundled(name, path, number))
        weights = dict(self.named_parameters())
        tensors = {
            name: (tensor.half() if name in weights else tensor).cpu().contiguous()
            for name, tensor in self.state_dict().items()
        }
        metadata = {"format": str(FORMAT), "config": msgspec.json.encode(config).decode()}
        with replacing(path) as temporary:
            temporary.write_bytes(save(tensors, metadata))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a head that `save` wrote, ready to predict."""
        try:
            with safe_open(path, framework="pt") as file:
                metadata = file.metadata() or {}
                if (found := metadata.get("format")) not in ("1", "2", str(FORMAT)):
                    raise ModelError(
                        f"{path}: model format {found}, but this release reads up to {FORMAT}. "
                        "Upgrade Subevent Lens, or choose another model."
                    )
                config = msgspec.json.decode(metadata["config"], type=cls.config_type)
                config = _renamed(config, lambda _, name: _located(name, path))
                old = found == "1" and isinstance(config, HeadConfig) and config.encoders
                if set(old or ()) - set(_READ_ALIKE):
                    raise ModelError(
                        f"{path}: a model of format 1 must read {', '.join(_READ_ALIKE)}. "
                        "Train it again with this release."
                    )
                head = cls(config)
                head.load_state_dict(file.get_tensors())
        except (OSError, KeyError, RuntimeError, SafetensorError, msgspec.MsgspecError) as error:
            reason = str(error).partition("\n")[0]
            raise ModelError(
                f"{path}: cannot be read ({reason}). Copy or train it again."
            ) from error
        return head.eval().requires_grad_(False)


def _renamed(config: Config, rename: Callable[[int, str], str]) -> Config:
    if not isinstance(config, HeadConfig):
        return config
    names = {rename(n, name): layers for n, (name, layers) in enumerate(config.encoders.items())}
    return msgspec.structs.replace(config, encoders=names)


def _bundled(encoder: str, head: Path, number: int) -> str:
    """The name that a head's file gives its encoder: a hub name, or a folder beside the file."""
    if not Path(encoder).is_dir():
        return encoder
    folder = head.with_name(f"{head.stem}-encoder-{number}")
    if folder.resolve() != Path(encoder).resolve():
        shutil.copytree(encoder, folder, dirs_exist_ok=True)
    return f"./{folder.name}"


def _located(encoder: str, head: Path) -> str:
    folder = (head.parent / encoder).resolve()
    if encoder.startswith("./") and folder.parent == head.parent.resolve() and folder.is_dir():
        return str(folder)
    if re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?(@\w[\w.-]*(/\w[\w.-]*)*)?", encoder):
        return encoder
    raise ModelError(
        f'{head}: its encoder "{encoder}" is neither a name on the hub nor a folder beside it. '
        "Copy the whole model folder."
    )


class Standardiser(nn.Module):
    """Gives each channel zero mean and unit variance, so that outlier channels do not dominate."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, documents: Iterable[Tensor]) -> None:
        """Take the statistics from these word vectors, each of shape (words, width)."""
        sample = torch.cat([vectors[::7].clone() for vectors in documents]).float()
        self.mean.copy_(sample.mean(0))
        self.scale.copy_(1 / sample.std(0, correction=0).clamp_min(1e-2))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean).mul_(self.scale)
