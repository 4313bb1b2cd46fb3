"""How much an encoder's heads attend from one event to another."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor

from subevent_core.document import Word
from subevent_core.encoder.words import Hidden, States, Window, WordEncoder, by_text, word_means

#: Weights are read as log(1 + weight * this), so that those far below 1% count as none.
_SCALE = 100
#: Of one window: its states, the words of its events, and the attention between those or else
#: how to compute it again.
_Part = tuple[States, Tensor, Tensor | Callable[[], Tensor]]
#: While it is set, this thread's attention weights go through it as each layer computes them.
_reduce: ContextVar[Callable[[Tensor], Tensor] | None] = ContextVar("reduce", default=None)


@dataclass(frozen=True)
class Attention:
    """For each window, a square table over its events.

    A cell is the weight that an average piece of one event gives to all pieces of another.

    Attributes:
        cells: A row of zeros, then the tables' cells. Shape (cells, heads of all layers).
        places: For each event: its table's first cell, the table's side, and the event's position
            on that side. Shape (events, 3).
    """

    cells: Tensor
    places: Tensor

    def between(self, pairs: Tensor) -> Tensor:
        """The cells of each pair in both directions. Events in different windows get zeros.

        Args:
            pairs: Indices of events. Shape (pairs, 2).

        Returns:
            Shape (pairs, 2 * heads of all layers).
        """
        start, side, own = self.places[pairs.to(self.places.device)].unbind(-1)
        cells = (start + own * side + own.flip(1)) * (start == start.flip(1))
        return self.cells[cells].flatten(1)

    def patched(self, events: list[int], part: "Attention") -> "Attention":
        """With the tables of `part`, which holds these events, in place of their own."""
        places = self.places.clone()
        places[events] = part.places + places.new_tensor([len(self.cells), 0, 0])
        return replace(self, cells=torch.cat([self.cells, part.cells]), places=places)


@dataclass(frozen=True)
class _PartlyKept(Attention):
    """Attention whose tables did not all fit. The first cell of one that did not is negative.

    Attributes:
        again: Computes the table that has this first cell.
    """

    again: Callable[[int], Tensor]

    def between(self, pairs: Tensor) -> Tensor:
        start, side, own = self.places[pairs.to(self.places.device)].unbind(-1)
        inner, start = own * side + own.flip(1), start * (start == start.flip(1))
        found = self.cells[(start + inner) * (start > 0)]
        for table in start[start < 0].unique().tolist()[::-1]:
            found[start == table] = self.again(table)[inner[start == table]]
        return found.flatten(1)


def attended(attention: Sequence[Attention], pairs: Tensor) -> Tensor:
    """What each encoder's attention says of the pairs, side by side. Shape (pairs, features)."""
    parts = [part.between(pairs) for part in attention]
    return torch.cat(parts, dim=1) if parts else torch.zeros(len(pairs), 0)


class AttentionEncoder(WordEncoder):
    """Gives attention as well as vectors. Its windows are long, so that most pairs share one."""

    reach = 1022

    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, **settings)
        self.model.set_attn_implementation("eager")  # The fused kernels do not keep the weights.
        for module in self.model.modules():
            if type(module).__name__.endswith("Attention"):
                module.register_forward_hook(_reduced, prepend=True)

    def attend(
        self, words: Sequence[Word], layers: Collection[int], events: Sequence[int]
    ) -> tuple[Tensor, Attention]:
        """The vectors of `layers` side by side, and the attention of all layers up to the last.

        Args:
            events: The index of each event's word.
        """
        return self.attend_many([words], layers, [events])[0]

    def attend_many(
        self,
        texts: Sequence[Sequence[Word]],
        layers: Collection[int],
        events: Sequence[Sequence[int]],
        hidden: Hidden = (),
        room: float = math.inf,
    ) -> list[tuple[Tensor, Attention]]:
        """As `attend`, for several texts, which share passes as they do in `many`.

        Args:
            room: The bytes that a text's tables may take. The windows of any further ones are
                encoded again when a pair needs them.
        """
        left, depth = [room] * len(texts), max(layers)
        heads = [torch.tensor(own, dtype=torch.long, device=self.device) for own in events]

        def take(window: Window) -> _Part:
            own = heads[window.text][torch.isin(heads[window.text], window.words)].unique()
            states = window.states(layers, len(texts[window.text]))
            between = partial(_between, window.inner, window.words, own)
            if left[window.text] < 0:
                return states, own, partial(self._again, window.ids, window.words, between, depth)
            table = _table(between(layer, window.row) for layer in window.output.attentions[:depth])
            left[window.text] -= table.nbytes
            return states, own, table

        parts = by_text(self.read(texts, hidden, output_attentions=True), take)
        return list(map(_joined, heads, parts))

    @torch.no_grad()
    def _again(
        self, ids: tuple[int, ...], words: Tensor, between: Callable[[Tensor], Tensor], depth: int
    ) -> Tensor:
        """One window's table. Memory is short by now, and all layers' weights can take 400 MB."""

        def once(weights: Tensor) -> Tensor:
            return between(weights) if weights.dim() == 4 else weights

        token = _reduce.set(once)
        try:
            [window] = self.run({ids: [(0, 0, words)]}, output_attentions=True)
        finally:
            _reduce.reset(token)
        return _table(map(once, window.output.attentions[:depth]))


def _reduced(module: object, inputs: object, output: Any) -> Any:
    """A hook for an attention module, whose last output is its weights."""
    if (reduce := _reduce.get()) and isinstance(output, tuple) and torch.is_tensor(output[-1]):
        return *output[:-1], reduce(output[-1])
    return None


def _joined(heads: Tensor, parts: list[_Part]) -> tuple[Tensor, Attention]:
    places, start = heads.new_zeros(len(heads), 3), 1
    kept, others = list[Tensor](), list[Callable[[], Tensor]]()
    for _, own, table in parts:
        if isinstance(table, Tensor):
            kept.append(table)
            first, start = start, start + len(table)
        else:
            others.append(table)
            first = -len(others)
        inside = torch.isin(heads, own)
        places[inside, :2] = places.new_tensor([first, len(own)])
        places[inside, 2] = torch.searchsorted(own, heads[inside])
    cells = torch.cat([kept[0].new_zeros(1, kept[0].size(1)), *kept])
    vectors = torch.cat(list(word_means([states for states, *_ in parts]).values()), dim=-1)
    if not others:
        return vectors, Attention(cells, places)
    # Pairs are scored in text order, so the last few tables are the ones that are asked for.
    return vectors, _PartlyKept(cells, places, lru_cache(4)(lambda first: others[-first - 1]()))


def _between(inner: slice, words: Tensor, events: Tensor, layer: Tensor, row: int = 0) -> Tensor:
    """One layer's attention between a window's `events`. Shape (heads, events, events).

    Args:
        inner: Where the window's pieces lie in its `row` of the layer.
        words: The word of each piece.
    """
    members = words == events[:, None]
    targets = members.to(layer.dtype)
    sources = targets / members.sum(1, keepdim=True)
    return sources @ layer[row, :, inner, inner].to(events.device) @ targets.T


def _table(layers: Iterable[Tensor]) -> Tensor:
    """From what `_between` gives for each layer to shape (events * events, heads)."""
    return (_SCALE * torch.cat(list(layers))).log1p().flatten(1).T
