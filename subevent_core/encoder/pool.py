"""The encoders that a set of heads needs, each loaded once and run once for a document."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar, cast

import torch
from torch import Tensor

from subevent_core.document import Word
from subevent_core.encoder.attention import Attention, AttentionEncoder
from subevent_core.encoder.hub import Progress
from subevent_core.encoder.words import WordEncoder

#: The layers to read from each encoder, by its name on the hub or its folder.
Layers = Mapping[str, Sequence[int]]
#: Word vectors by encoder and layer. Shape (words, width).
Vectors = dict[tuple[str, int], Tensor]
Encoder = TypeVar("Encoder", bound=WordEncoder)


def union(wanted: Iterable[Layers]) -> Layers:
    """Every layer that any of `wanted` reads."""
    merged: dict[str, set[int]] = {}
    for layers in wanted:
        for name, numbers in layers.items():
            merged.setdefault(name, set()).update(numbers)
    return {name: sorted(numbers) for name, numbers in merged.items()}


def select(vectors: Vectors, layers: Layers) -> Tensor:
    """The given layers side by side. Shape (words, their widths together)."""
    return torch.cat([vectors[name, layer] for name in layers for layer in layers[name]], dim=-1)


def joined(parts: Iterable[tuple[Tensor, Attention]]) -> tuple[Tensor, tuple[Attention, ...]]:
    """The vectors of several encoders side by side, and the attention of each."""
    vectors, attention = zip(*parts, strict=True)
    return torch.cat(vectors, dim=-1), attention


class EncoderPool:
    """Frozen encoders, loaded on first use."""

    def __init__(
        self, *, device: torch.device, dtype: torch.dtype, progress: Progress | None = None
    ) -> None:
        self.device, self.dtype = device, dtype
        self._progress = progress
        self._encoders: dict[str, dict[type, WordEncoder]] = {}

    def get(self, name: str, depth: int, kind: type[Encoder]) -> Encoder:
        """The encoder `name`, with at least `depth` layers."""
        loaded = self._encoders.setdefault(name, {})
        if kind not in loaded or loaded[kind].depth < depth:
            loaded[kind] = kind(
                name, depth=depth, device=self.device, dtype=self.dtype, progress=self._progress
            )
        return cast(Encoder, loaded[kind])

    def forget(self, names: Iterable[str]) -> None:
        """Drop these encoders, whose files have changed."""
        for name in names:
            self._encoders.pop(name, None)

    @torch.no_grad()
    def encode(self, words: Sequence[Word], layers: Layers) -> Vectors:
        """The vectors of `words` at `layers`."""
        return {
            (name, layer): vectors
            for name, numbers in layers.items()
            for layer, vectors in self.get(name, max(numbers), WordEncoder)(words, numbers).items()
        }

    @torch.no_grad()
    def attend(
        self, words: Sequence[Word], layers: Layers, events: Sequence[int]
    ) -> tuple[Tensor, tuple[Attention, ...]]:
        """The vectors of `words` at `layers`, and the attention between the words at `events`."""
        return joined(
            self.get(name, max(numbers), AttentionEncoder).attend(words, numbers, events)
            for name, numbers in layers.items()
        )
