"""Train the relation head together with its encoders, in full or through low-rank adapters."""

import ctypes
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random

import torch
from torch import nn

from subevent_core import processes
from subevent_core.encoder.attention import AttentionEncoder
from subevent_core.encoder.tuning import add_adapters
from subevent_core.encoder.words import WordEncoder
from subevent_core.subevents.model import RelationHead
from subevent_core.training.loop import Output, Task
from subevent_core.training.relations.examples import Example, Sample


class Tuned(nn.Module):
    """A head with its own copies of its encoders. With a `rank`, only their adapters learn."""

    def __init__(self, head: RelationHead, *, rank: int | None) -> None:
        super().__init__()
        self.head, self.layers = head, head.config.encoders
        device = head.standardise.mean.device
        kind = AttentionEncoder if head.config.attention else WordEncoder
        self._readers = {
            name: kind(name, depth=max(layers), device=device, dtype=torch.float32)
            for name, layers in self.layers.items()
        }
        self.encoders = nn.ModuleList(reader.model for reader in self._readers.values())
        for encoder in (reader.model for reader in self._readers.values()):
            # A dense gradient would fill the whole vocabulary's table for every window.
            encoder.get_input_embeddings().sparse = True
            if device.type == "cpu":  # There, fused attention with dropout runs in float32.
                encoder.set_attn_implementation("eager")
        self._merges = [add_adapters(model, rank) for model in self.encoders] if rank else []

    @contextmanager
    def encoding(self, examples: Sequence[Example]) -> Iterator[None]:
        """For a while, give the examples the vectors that the encoders give them now."""
        _trim_heap()
        before = [(e.scorer, e.scorer.vectors, e.scorer.attention) for e in examples]
        try:
            for example in examples:
                self._encode(example)
            yield
        finally:
            for scorer, vectors, attention in before:
                scorer.vectors, scorer.attention = vectors, attention

    def _encode(self, example: Example) -> None:
        scorer, words = example.scorer, example.document.words
        parts, attention = [], []
        for name, reader in self._readers.items():
            if isinstance(reader, AttentionEncoder):
                reader.model.eval()  # Dropout would blank the very weights that the head reads.
                vectors, own = reader.attend(
                    words, self.layers[name], scorer.layout.events.tolist()
                )
                parts.append(vectors)
                attention.append(own)
            else:
                parts += reader(words, self.layers[name]).values()
        scorer.vectors, scorer.attention, example.live = torch.cat(parts, dim=-1), attention, True

    def save(self, stem: Path) -> dict[str, tuple[int, ...]]:
        """Write each encoder, adapters merged in, to a folder. Returns the layers by folder."""
        for merge in self._merges:
            merge()
        folders = {}
        for number, (name, reader) in enumerate(self._readers.items()):
            folder = stem.with_name(f"{stem.name}-encoder-{number}")
            folders[str(folder.resolve())] = self.layers[name]
            if not processes.rank():
                reader.save(folder)
        processes.wait()
        return folders


class TunedTask:
    """A relation task that encodes each document afresh before it is scored."""

    def __init__(self, task: Task[RelationHead, list[Sample]], dev: Sequence[Example]) -> None:
        self._task, self._dev = task, dev

    def batches(self, random: Random) -> Sequence[list[Sample]]:
        return self._task.batches(random)

    def forward(self, model: Tuned, batch: list[Sample]) -> Sequence[Output]:
        with model.encoding([sample.example for sample in batch]):
            return self._task.forward(model.head, batch)

    def score(self, model: Tuned) -> float:
        with model.encoding(self._dev):
            return self._task.score(model.head)


def _trim_heap() -> None:
    """Give freed memory back. Texts of many lengths fragment glibc's heap without bound."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
