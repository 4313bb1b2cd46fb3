"""The encoders that a set of heads needs, each loaded once and run once for a document."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TypeVar, cast

import torch
from torch import Tensor

from subevent_core.document import Word
from subevent_core.encoder.attention import Attention, AttentionEncoder
from subevent_core.encoder.hub import Progress
from subevent_core.encoder.recent import Recent
from subevent_core.encoder.words import Hidden, WordEncoder, text_key
from subevent_core.nn.hardware import for_heads

#: The layers to read from each encoder, by its name on the hub or its folder.
Layers = Mapping[str, Sequence[int]]
#: Word vectors by encoder and layer. Shape (words, width).
Vectors = dict[tuple[str, int], Tensor]
#: The vectors of some layers side by side, and the attention of each encoder.
Attended = tuple[Tensor, tuple[Attention, ...]]
Texts = Sequence[Sequence[Word]]
Encoder = TypeVar("Encoder", bound=WordEncoder)
#: Of one encoder and one text. It is enough for about 30,000 words of news.
_ATTENTION_BYTES = 200e6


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


def joined(parts: Iterable[tuple[Tensor, Attention]]) -> Attended:
    """The vectors of several encoders side by side, and the attention of each."""
    vectors, attention = zip(*parts, strict=True)
    return torch.cat(vectors, dim=-1), attention


class EncoderPool:
    """Frozen encoders, loaded on first use. Their word vectors lie on `self.device`."""

    def __init__(
        self, *, device: torch.device, dtype: torch.dtype, progress: Progress | None = None
    ) -> None:
        self.device, self.dtype = for_heads(device), dtype
        self._runs_on, self._progress = device, progress
        self._encoders: dict[str, dict[object, WordEncoder]] = {}

    def get(self, name: str, depth: int, kind: type[Encoder]) -> Encoder:
        """The encoder `name`, with at least `depth` layers."""
        loaded = self._encoders.setdefault(name, {})
        key = kind if kind.alike_at_any_depth else (kind, depth)
        if key not in loaded or loaded[key].depth < depth:
            loaded[key] = kind(
                name, depth=depth, device=self._runs_on, dtype=self.dtype, progress=self._progress
            )
        return cast(Encoder, loaded[key])

    def forget(self, names: Iterable[str]) -> None:
        """Drop these encoders, whose files have changed."""
        for name in names:
            self._encoders.pop(name, None)

    def encode(self, words: Sequence[Word], layers: Layers) -> Vectors:
        """The vectors of `words` at `layers`."""
        return self.encode_many([words], layers)[0]

    @torch.no_grad()
    def encode_many(self, texts: Texts, layers: Layers) -> list[Vectors]:
        """As `encode`, for texts that share passes."""
        found: list[Vectors] = [{} for _ in texts]
        for name, numbers in layers.items():
            many = self.get(name, max(numbers), WordEncoder).many(texts, numbers)
            for own, by_layer in zip(found, many, strict=True):
                own |= {(name, layer): vectors for layer, vectors in by_layer.items()}
        return found

    @torch.no_grad()
    def attend_many(
        self, texts: Texts, layers: Layers, events: Sequence[Sequence[int]]
    ) -> list[Attended]:
        """Each text's vectors at `layers`, and the attention between the words at its `events`."""
        by_encoder = [
            self.get(name, max(numbers), AttentionEncoder).attend_many(
                texts, numbers, events, room=_ATTENTION_BYTES
            )
            for name, numbers in layers.items()
        ]
        return list(map(joined, zip(*by_encoder, strict=True)))


@cache
def shared_pool(device: torch.device, dtype: torch.dtype) -> EncoderPool:
    """The one pool of this process for a device and precision."""
    return EncoderPool(device=device, dtype=dtype)


class Encodings:
    """What a pool's encoders made of recent texts. One pass gives all the `shared` layers.

    Args:
        keep_all: Forget nothing, for a batch of texts that is dropped as a whole.
    """

    def __init__(self, pool: EncoderPool, shared: Layers, *, keep_all: bool = False) -> None:
        self._pool, self._shared = pool, shared
        self._vectors, self._attention = Recent(keep_all), Recent(keep_all)

    def vectors(self, words: Sequence[Word], layers: Layers) -> Tensor:
        """The vectors of `words` at `layers`, side by side."""
        return select(self.encode_many([words], layers)[0], layers)

    def encode_many(self, texts: Texts, layers: Layers) -> list[Vectors]:
        """The vectors of each text at `layers` and at the shared ones."""
        wanted = union([self._shared, layers])
        return self._vectors.many(
            [((tuple(text_key(words)), repr(wanted)), len(words)) for words in texts],
            lambda new: self._pool.encode_many([texts[n] for n in new], wanted),
        )

    def forget_vectors(self) -> None:
        """Make room. Attention, and the vectors that came with it, stay."""
        self._vectors.clear()

    def attend(self, words: Sequence[Word], layers: Layers, events: Sequence[int]) -> Attended:
        """As `attend_many`, for one text."""
        return self.attend_many([words], layers, [events])[0]

    def attend_many(
        self, texts: Texts, layers: Layers, events: Sequence[Sequence[int]]
    ) -> list[Attended]:
        """As `EncoderPool.attend_many`."""
        return self._attention.many(
            [
                ((tuple(text_key(words)), repr(layers), tuple(own)), len(words))
                for words, own in zip(texts, events, strict=True)
            ],
            lambda new: self._pool.attend_many(
                [texts[n] for n in new], layers, [events[n] for n in new]
            ),
        )

    @torch.no_grad()
    def hiding(
        self, words: Sequence[Word], layers: Layers, events: Sequence[int] | None, hidden: Hidden
    ) -> list[Attended]:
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
