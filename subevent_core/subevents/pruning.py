"""From an alignment to a connected graph for each pair."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from subevent_core.subevents.pairs import Block, place
from subevent_core.subevents.settings import Pruning
from subevent_core.subevents.transport import Transport, candidates

#: A node's role, as the GCN is told it.
FIRST_EVENT, SECOND_EVENT, PATH, KEPT, BRIDGE = range(5)


@dataclass(frozen=True)
class Graphs:
    """One tree for each pair, with the nodes of all pairs end to end.

    Attributes:
        sizes: The number of nodes of each pair. Shape (pairs,).
        events: The nodes of the two events, counted within their graph. Shape (pairs, 2).
        words: Each node's word in the document. Shape (nodes,).
        parents: Each node's neighbour on the way to the first event, counted within its graph.
            The first event is its own parent. Shape (nodes,).
        roles: Shape (nodes,).
        places: Where each node lies in the tree, seen from the two events. Shape (nodes,).
        weights: For a kept word the share of its mass that does not go to NIL, else 1.
    """

    sizes: Tensor
    events: Tensor
    words: Tensor
    parents: Tensor
    roles: Tensor
    places: Tensor
    weights: Tensor

    @classmethod
    def join(cls, parts: Sequence["Graphs"]) -> "Graphs":
        """All the pairs of `parts`."""
        return cls(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, chosen: Tensor) -> "Graphs":
        """The pairs that `chosen` marks."""
        nodes = chosen.repeat_interleave(self.sizes).nonzero()[:, 0]
        by_node = (self.words, self.parents, self.roles, self.places, self.weights)
        return Graphs(self.sizes[chosen], self.events[chosen], *(t[nodes] for t in by_node))

    def pair_of_node(self) -> Tensor:
        """Shape (nodes,)."""
        return torch.repeat_interleave(self.sizes, output_size=len(self.words))


def choose(
    block: Block, transports: Iterable[Transport], settings: Pruning
) -> tuple[Tensor, Tensor]:
    """Mark the words that join the path, and weigh them. Both have shape (pairs, words)."""
    kept = torch.zeros_like(block.path)
    weights = torch.ones_like(kept, dtype=torch.float32)
    if settings.keep in ("path", "tree"):
        return (kept if settings.keep == "path" else block.near), weights
    for transport in transports:
        pair, row = transport.kept().nonzero(as_tuple=True)
        cells = transport.pairs[pair], transport.rows[pair, row]
        kept[cells] = True
        if settings.keep == "transport":
            weights[cells] = 1 - transport.solution.shares[pair, -1, row].float()
    if settings.keep != "transport":
        order = _scrambled(block) if settings.keep == "random" else block.steps.amin(0)
        order = order.masked_fill(~candidates(block, settings), torch.iinfo(order.dtype).max)
        kept = order.argsort(dim=1, stable=True).argsort(dim=1) < kept.sum(1, keepdim=True)
    return kept, weights


def connect(block: Block, kept: Tensor, weights: Tensor) -> Graphs:
    """The path and the kept words, with the bridge words that join them into one tree."""
    inside = block.path | kept
    pair, word = kept.nonzero(as_tuple=True)
    while len(pair):
        word = block.back[pair, word].long()
        new = ~inside[pair, word]
        pair, word = pair[new], word[new]
        inside[pair, word] = True
    pair, word = inside.nonzero(as_tuple=True)
    node = inside.cumsum(1, dtype=torch.int32) - 1
    path = block.path[pair, word]
    roles = torch.where(path, PATH, torch.where(kept[pair, word], KEPT, BRIDGE))
    roles[word == block.events[pair, 1]] = SECOND_EVENT
    roles[word == block.events[pair, 0]] = FIRST_EVENT
    return Graphs(
        sizes=node[:, -1].long() + 1,
        events=node.gather(1, block.events).long(),
        words=word + block.span.start,
        parents=node[pair, block.back[pair, word]],
        roles=roles.int(),
        places=place(block.steps.expand(2, *kept.shape)[:, pair, word]),
        weights=weights[pair, word].where(roles == KEPT, 1.0),
    )


def _scrambled(block: Block) -> Tensor:
    """A pseudo-random order of words that depends on the pair alone, not on its block."""
    words = torch.arange(block.span.start, block.span.stop, device=block.events.device)
    first, second = (block.events + block.span.start).T[..., None]
    mixed: Tensor = (words * 2654435761 + first * 40503 + second * 7919) % 2147483647
    return mixed * mixed % 2147483647
