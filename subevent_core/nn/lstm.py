"""A recurrent reader of sentences, on top of word vectors. The parser and tagger each have one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from subevent_core.nn.batching import by_length
from subevent_core.nn.hardware import portions
from subevent_core.nn.heads import HeadConfig, Standardiser


class ReaderConfig(HeadConfig, frozen=True, kw_only=True):
    """`hidden` counts both directions of the LSTM together."""

    hidden: int = 256
    depth: int = 1
    dropout: float = 0.3


@dataclass(frozen=True)
class Sentences:
    """Padded word vectors of shape (sentences, words, width), and a mask of the real words."""

    vectors: Tensor
    mask: Tensor

    @classmethod
    def pad(cls, sentences: Sequence[Tensor]) -> "Sentences":
        """Stack sentences of shape (words, width)."""
        vectors = pad_sequence(list(sentences), batch_first=True)
        lengths = torch.tensor([len(sentence) for sentence in sentences])
        return cls(vectors, (torch.arange(vectors.size(1)) < lengths[:, None]).to(vectors.device))


def batches(vectors: Tensor, spans: Sequence[range]) -> Iterator[tuple[list[range], Sentences]]:
    """A document's sentences in padded batches, each with the word indices that it holds."""
    for group in by_length([len(span) for span in spans], portions(vectors.device).sentence_words):
        chosen = [spans[index] for index in group]
        yield chosen, Sentences.pad([vectors[span.start : span.stop] for span in chosen])


class SentenceReader(nn.Module):
    """A projection and residual BiLSTM layers, whose output does not depend on padding."""

    def __init__(self, config: ReaderConfig) -> None:
        super().__init__()
        self.standardise = Standardiser(config.width)
        self.project = nn.Linear(config.width, config.hidden)
        # Two one-way LSTMs, since packed sequences take a much slower kernel on the CPU.
        self.ahead, self.behind = (
            nn.ModuleList(
                nn.LSTM(config.hidden, config.hidden // 2, batch_first=True)
                for _ in range(config.depth)
            )
            for _ in range(2)
        )
        self.norm = nn.LayerNorm(config.hidden)
        self.dropout = config.dropout

    def forward(self, sentences: Sentences) -> Tensor:
        """Shape (sentences, words, hidden)."""
        states = self.norm(self.project(self._drop(self.standardise(sentences.vectors))))
        lengths = sentences.mask.sum(1, keepdim=True)
        steps = torch.arange(states.size(1), device=states.device)
        reverse = ((lengths - 1 - steps) % states.size(1))[..., None]
        # Under autocast, CUDA would run an LSTM in float16, in which small gradients vanish.
        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            for ahead, behind in zip(self.ahead, self.behind, strict=True):
                inputs = self._drop(states)
                backwards = behind(inputs.take_along_dim(reverse, 1))[0].take_along_dim(reverse, 1)
                states = 0.3 * states + torch.cat([ahead(inputs)[0], backwards], dim=-1)
        return self._drop(states)

    def _drop(self, states: Tensor) -> Tensor:
        """Dropout with one mask for a whole sentence."""
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.dropout)
