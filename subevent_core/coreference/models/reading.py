"""Short texts through a hub encoder, many at a time."""

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from cachetools import LRUCache
from torch import Tensor

from subevent_core.coreference.data import Excerpt
from subevent_core.encoder.words import WordEncoder
from subevent_core.errors import InputError
from subevent_core.nn.batching import by_length
from subevent_core.normalise import normalise

#: A context longer than twice this is read this many characters to either side of its mention.
REACH = 250
_BATCH_PIECES = 600
_REMEMBERED = 60_000
#: A text in three parts, with a mention in the middle.
Parts = tuple[str, str, str]


@dataclass(frozen=True)
class Pieces:
    """A tokenised text, or pair of texts."""

    ids: tuple[int, ...]
    types: list[int]
    offsets: list[tuple[int, int]]


def clean(text: str) -> str:
    """`text` as an encoder should see it."""
    return re.sub(r"\s+", " ", normalise(text))


@lru_cache(_REMEMBERED)
def surroundings(span: Excerpt) -> Parts:
    """The context before the mention, the mention and the context after it.

    A context that does not hold the mention is read as coming after it.
    """
    before, after = "", " " + span.context
    if span.offset >= 0:
        before, after = span.context[: span.offset], span.context[span.offset + len(span.text) :]
    if len(before) + len(after) > 2 * REACH:
        before, after = before[-REACH:], after[:REACH]
    return clean(before).lstrip(), clean(span.text), clean(after).rstrip()


class TextEncoder(WordEncoder):
    """Reads texts as they are written, without splitting them into words first."""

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
            batch = [texts[index] for index in group]
            inputs = {
                "input_ids": self._pad([text.ids for text in batch], self.tokenizer.pad_token_id),
                "attention_mask": self._pad([[1] * len(text.ids) for text in batch]),
            }
            if getattr(self.model.config, "type_vocab_size", 0) > 1:
                inputs["token_type_ids"] = self._pad([text.types for text in batch])
            yield group, inputs

    def _pad(self, rows: Sequence[Sequence[int]], value: int = 0) -> Tensor:
        longest = max(map(len, rows))
        padded = [[*row, *[value] * (longest - len(row))] for row in rows]
        return torch.tensor(padded, device=self.model.device)


class FrozenEncoder:
    """Mean vectors from some layers of an encoder. Threads may share it. It remembers texts."""

    def __init__(
        self, name: str, layers: tuple[int, ...], device: torch.device, dtype: torch.dtype
    ) -> None:
        self._encoder = TextEncoder(name, depth=max(layers), device=device, dtype=dtype)
        self._layers, self._lock = layers, threading.Lock()
        self.memory: LRUCache[Parts, Tensor] = LRUCache(_REMEMBERED)

    def means(self, texts: Sequence[Parts]) -> Tensor:
        """The mean over each text, then over its mention. Shape (texts, 2, layers, width)."""
        with self._lock:
            known = {parts: self.memory[parts] for parts in texts if parts in self.memory}
            if new := [parts for parts in dict.fromkeys(texts) if parts not in known]:
                known.update(fresh := dict(self._encode(new)))
                self.memory.update(fresh)
        return torch.stack([known[parts] for parts in texts]).float()

    @torch.no_grad()
    def _encode(self, texts: Sequence[Parts]) -> Iterator[tuple[Parts, Tensor]]:
        mentions: dict[str, list[Parts]] = {}
        for parts in texts:
            mentions.setdefault("".join(parts), []).append(parts)
        pieces, wanted = self._encoder.tokenise(list(mentions)), list(mentions.values())
        for group, inputs in self._encoder.batches(pieces):
            states = self._encoder.model(**inputs, output_hidden_states=True).hidden_states
            chosen = torch.stack([states[layer] for layer in self._layers], 2)
            for index, padded in zip(group, chosen, strict=True):
                offsets = pieces[index].offsets
                own = padded[: len(offsets)]
                for parts in wanted[index]:
                    start, end = len(parts[0]), len(parts[0] + parts[1])
                    inside = [n for n, (a, b) in enumerate(offsets) if a < end and b > start]
                    yield parts, torch.stack([own.mean(0), own[inside or [0]].mean(0)])


#: Models that read the same layers share one copy.
frozen = lru_cache(4)(FrozenEncoder)
