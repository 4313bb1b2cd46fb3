"""The encoders that a set of heads needs, each loaded once and run once for a document."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import TypeVar, cast

import torch
from torch import Tensor

from subevent_core.document import Word
from subevent_core.encoder.attention import Attention, AttentionEncoder
from subevent_core.encoder.hub import Progress
from subevent_core.encoder.recent import Recent
from subevent_core.encoder.words import Hidden, WordEncoder, text_key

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
        self._encoders: dict[str, dict[object, WordEncoder]] = {}

    def get(self, name: str, depth: int, kind: type[Encoder]) -> Encoder:
        """The encoder `name`, with at least `depth` layers."""
        loaded = self._encoders.setdefault(name, {})
        key = kind if kind.alike_at_any_depth else (kind, depth)
        if key not in loaded or loaded[key].depth < depth:
            loaded[key] = kind(
                name, depth=depth, device=self.device, dtype=self.dtype, progress=self._progress
            )
        return cast(Encoder, loaded[key])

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


@cache
def shared_pool(device: torch.device, dtype: torch.dtype) -> EncoderPool:
    """The one pool of this process for a device and precision."""
    return EncoderPool(device=device, dtype=dtype)


class Encodings:
    """What a pool's encoders made of recent texts. One pass gives all the `shared` layers."""

    def __init__(self, pool: EncoderPool, shared: Layers) -> None:
        self._pool, self._shared = pool, shared
        self._vectors, self._attention = Recent(), Recent()

    def vectors(self, words: Sequence[Word], layers: Layers) -> Tensor:
        """The vectors of `words` at `layers`, side by side."""
        wanted = union([self._shared, layers])
        key = tuple(text_key(words)), repr(wanted)
        found = self._vectors.get(key, len(words), lambda: self._pool.encode(words, wanted))
        return select(found, layers)

    def attend(
        self, words: Sequence[Word], layers: Layers, events: Sequence[int]
    ) -> tuple[Tensor, tuple[Attention, ...]]:
        """As `EncoderPool.attend`."""
        key = tuple(text_key(words)), repr(layers), tuple(events)
        attend = partial(self._pool.attend, words, layers, events)
        return self._attention.get(key, len(words), attend)

    @torch.no_grad()
    def hiding(
        self, words: Sequence[Word], layers: Layers, events: Sequence[int] | None, hidden: Hidden
    ) -> list[tuple[Tensor, tuple[Attention, ...]]]:
        """The vectors with each set of `hidden` words masked, and with `events` the attention.

        Only the windows that hold a hidden word are encoded again.
        """
        plain, attention = (
            (self.vectors(words, layers), ())
            if events is None
            else self.attend(words, layers, events)
        )
        vectors = [plain.clone() for _ in hidden]
        tables, left = [list(attention) for _ in hidden], 0
        for place, (name, numbers) in enumerate(layers.items()):
            kind = WordEncoder if events is None else AttentionEncoder
            encoder = self._pool.get(name, max(numbers), kind)
            stretches = encoder.stretches(words) if any(hidden) else {}
            jobs = [
                (n, run) for n, own in enumerate(hidden) for run in stretches if {*run} & {*own}
            ]
            if not jobs:
                break
            texts = [stretches[run] for _, run in jobs]
            masked = [_within(run, hidden[n]) for n, run in jobs]
            if events is None:
                many = encoder.many(texts, numbers, masked)
                parts = [torch.cat(list(own.values()), dim=-1) for own in many]
            else:
                inside = [_within(run, events) for _, run in jobs]
                found = cast(AttentionEncoder, encoder).attend_many(texts, numbers, inside, masked)
                parts = [part for part, _ in found]
                for (n, run), (_, table) in zip(jobs, found, strict=True):
                    held = [index for index, event in enumerate(events) if event in run]
                    tables[n][place] = tables[n][place].patched(held, table)
            for (n, run), part in zip(jobs, parts, strict=True):
                vectors[n][run.start : run.stop, left : left + part.size(1)] = part
            left += parts[0].size(1)
        return list(zip(vectors, map(tuple, tables), strict=True))


def _within(run: range, words: Iterable[int]) -> list[int]:
    """Those of `words` that lie in `run`, counted from its start."""
    return [word - run.start for word in words if word in run]
