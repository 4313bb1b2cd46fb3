"""Short texts through a hub encoder, many at a time."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from cachetools import LRUCache
from torch import Tensor

from subevent_core.encoder.pool import EncoderPool
from subevent_core.encoder.words import WordEncoder
from subevent_core.errors import InputError
from subevent_core.nn.batching import by_length

_BATCH_PIECES = 600
REMEMBERED = 60_000
#: A text in three parts, with a mention in the middle.
Parts = tuple[str, str, str]
Means = Callable[[Sequence[Parts]], Tensor]


@dataclass(frozen=True)
class Pieces:
    """A tokenised text, or pair of texts."""

    ids: tuple[int, ...]
    types: list[int]
    offsets: list[tuple[int, int]]


class TextEncoder(WordEncoder):
    """Reads texts as they are written, without splitting them into words first.

    Threads may share it. It remembers the means of recent texts.
    """

    alike_at_any_depth = False

    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, **settings)
        self._means: LRUCache[tuple[Parts, tuple[int, ...]], Tensor] = LRUCache(REMEMBERED)
        self._means_lock = threading.Lock()

    def tokenise(self, *texts: Sequence[str]) -> list[Pieces]:
        """The pieces of each text, or of each pair from two lists."""
        with self._lock:
            found = self.tokenizer(*map(list, texts), verbose=False).encodings
        for text, encoding in zip(texts[0], found, strict=True):
            if len(encoding.ids) > self.window:
                raise InputError(
                    f'"{text[:40]}…" makes {len(encoding.ids)} word pieces, and the encoder reads '
                    f"{self.window}. Shorten the mention or its context."
                )
        return [Pieces(tuple(e.ids), e.type_ids, e.offsets) for e in found]

    def batches(self, texts: Sequence[Pieces]) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
        """The indices of texts of similar length, with the model's padded inputs for them."""
        for group in by_length([len(text.ids) for text in texts], _BATCH_PIECES):
            inputs = {"input_ids": [list(texts[index].ids) for index in group]}
            if getattr(self.model.config, "type_vocab_size", 0) > 1:
                inputs["token_type_ids"] = [texts[index].types for index in group]
            padded = self.tokenizer.pad(
                inputs, padding_side="right", return_attention_mask=True, return_tensors="pt"
            )
            yield group, padded.to(self.model.device)

    def means(self, texts: Sequence[Parts], layers: tuple[int, ...]) -> Tensor:
        """The mean over each text, then over its mention. Shape (texts, 2, layers, width)."""
        with self._means_lock:
            known = {t: self._means[t, layers] for t in texts if (t, layers) in self._means}
            if new := [parts for parts in dict.fromkeys(texts) if parts not in known]:
                for parts, means in self._encode(new, layers):
                    known[parts] = self._means[parts, layers] = means
        return torch.stack([known[parts] for parts in texts]).float()

    @torch.no_grad()
    def _encode(
        self, texts: Sequence[Parts], layers: tuple[int, ...]
    ) -> Iterator[tuple[Parts, Tensor]]:
        mentions: dict[str, list[Parts]] = {}
        for parts in texts:
            mentions.setdefault("".join(parts), []).append(parts)
        pieces, wanted = self.tokenise(list(mentions)), list(mentions.values())
        for group, inputs in self.batches(pieces):
            states = self.model(**inputs, output_hidden_states=True).hidden_states
            chosen = torch.stack([states[layer] for layer in layers], 2)
            for index, padded in zip(group, chosen, strict=True):
                offsets = pieces[index].offsets
                own = padded[: len(offsets)]
                for parts in wanted[index]:
                    start, end = len(parts[0]), len(parts[0] + parts[1])
                    inside = [n for n, (a, b) in enumerate(offsets) if a < end and b > start]
                    yield parts, torch.stack([own.mean(0), own[inside or [0]].mean(0)])


def frozen(name: str, layers: tuple[int, ...], pool: EncoderPool) -> Means:
    """`TextEncoder.means` at these layers of the pool's encoder `name`, which is loaded now."""
    return partial(pool.get(name, max(layers), TextEncoder).means, layers=layers)
