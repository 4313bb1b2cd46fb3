"""Where each pair of mentions lies in the document's tree."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from subevent_core.document import Document
from subevent_core.mentions.detector import is_wordlike
from subevent_core.mentions.spans import covered_words
from subevent_core.nn.hardware import portions
from subevent_core.syntax.tree import DocumentTree

#: A word's place tells apart this many tree distances to an event, from 0.
_DISTANCES = 7
PLACES = _DISTANCES**2


def all_pairs(mentions: int) -> np.ndarray:
    """The mention indices of every pair, in text order. Shape (pairs, 2)."""
    return np.stack(np.triu_indices(mentions, 1), axis=1)


def place(steps: Tensor) -> Tensor:
    """One of `PLACES` for the tree distances to two events, which come first in the shape."""
    bounded = steps.clamp_max(_DISTANCES - 1)
    return bounded[0] * _DISTANCES + bounded[1]


@dataclass(frozen=True)
class Block:
    """Some pairs, laid over the words of the sentences that they can reach.

    Attributes:
        span: Those words. Every index here counts from its start.
        events: The head words of each pair's mentions. Shape (pairs, 2).
        steps: Tree distances to each of the two events. Shape (2, pairs, words).
        back: The next word on the way to the first event. Shape (pairs, words).
        path: The words on the dependency path, the events included. Shape (pairs, words).
        near: The words of the sentences within reach of an event. Shape (pairs, words).
        wordlike: False for punctuation. Shape (words,).
        relevance: Under the learned equations, the log-odds that a word decides the pair.
            Shape (pairs, words).
    """

    span: range
    events: Tensor
    steps: Tensor
    back: Tensor
    path: Tensor
    near: Tensor
    wordlike: Tensor
    relevance: Tensor | None = None


class Layout:
    """What all pairs of a parsed document share: its tree, and each mention's head word."""

    def __init__(self, document: Document) -> None:
        self.tree = DocumentTree.of(document)
        self.events = np.array([self.tree.top(span) for span in covered_words(document)], dtype=int)
        self._wordlike = torch.tensor([is_wordlike(word.text) for word in document.words])

    def blocks(self, pairs: np.ndarray, *, context: int, device: torch.device) -> Iterator[Block]:
        """The pairs in their order, in blocks that are small enough to hold densely."""
        events = self.events[pairs]
        sentences = self.tree.sentences[events]
        span = self.tree.span(sentences.min() - context, sentences.max() + context)
        if len(pairs) > 1 and len(pairs) * len(span) > portions(device).block_cells:
            for half in np.array_split(pairs, 2):
                yield from self.blocks(half, context=context, device=device)
            return

        def tensor(array: np.ndarray | Tensor) -> Tensor:
            return torch.as_tensor(array, device=device)

        sources, index = np.unique(events, return_inverse=True)
        steps, back = map(tensor, self.tree.walk(sources, span))
        apart = self.tree.sentences[span.start : span.stop] - self.tree.sentences[sources, None]
        near, source = tensor(abs(apart) <= context), tensor(index.T)
        local, steps = tensor(events - span.start), steps[source]
        yield Block(
            span=span,
            events=local,
            steps=steps,
            back=back[source[0]],
            path=steps[0] + steps[1] == steps[0].gather(1, local[:, 1:]),
            near=near[source[0]] | near[source[1]],
            wordlike=tensor(self._wordlike[span.start : span.stop]),
        )
