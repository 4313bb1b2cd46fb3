"""A graph convolutional network over many small trees at once."""

from typing import Any

import torch
from torch import Tensor, nn

from subevent_core.subevents.pairs import PLACES
from subevent_core.subevents.pruning import BRIDGE, Graphs


class GCN(nn.Module):
    """Residual layers  h + relu(W mean(h of the word and its neighbours))  and max-pooling.

    An `oriented` one knows where the events lie. Each word is told its tree distances to them,
    a layer also reads the word itself and its neighbour towards the first event, and a last step
    lets every word meet both events. That is what tells "after it began" from "after it ended".
    """

    def __init__(self, *, hidden: int, depth: int, oriented: bool) -> None:
        super().__init__()
        self.roles = nn.Parameter(0.3 * torch.randn(BRIDGE + 1, hidden))
        self.oriented, inputs = oriented, 3 * hidden if oriented else hidden
        self.layers = nn.ModuleList(nn.Linear(inputs, hidden) for _ in range(depth))
        if oriented:
            self.places = nn.Parameter(0.3 * torch.randn(PLACES, hidden))
            self.word, self.events = nn.Linear(hidden, hidden), nn.Linear(2 * hidden, hidden)
            self.norm = nn.LayerNorm(hidden)

    def in_roles(self, words: Tensor) -> Tensor:
        """Each word in each role: from shape (words, hidden) to (words * roles, hidden)."""
        return (words.float()[:, None] + self.roles).flatten(0, 1)

    def forward(self, words: Tensor, graphs: Graphs, *, weighted: bool) -> tuple[Tensor, Tensor]:
        """Run over each pair's graph.

        Args:
            words: What `in_roles` gave.
            weighted: Whether kept words count by their weight in the plan.

        Returns:
            The two events' states, of shape (pairs, 2, hidden), and the maximum over each
            graph, of shape (pairs, hidden).
        """
        starts, pairs = graphs.sizes.cumsum(0) - graphs.sizes, graphs.pair_of_node()
        parents, events = graphs.parents + starts[pairs], graphs.events + starts[:, None]
        nodes = torch.arange(len(parents), device=parents.device)
        states = words.index_select(0, graphs.words * len(self.roles) + graphs.roles)
        if self.oriented:
            states = states + self.places.index_select(0, graphs.places)
        if weighted:
            states = states * graphs.weights[:, None]
        if len(self.layers):
            neighbours = _Neighbours(nodes, parents)
            for layer in self.layers:
                seen = neighbours.mean(states)
                if self.oriented:
                    seen = torch.cat([seen, states, states.index_select(0, parents)], dim=1)
                states = states + layer(seen).relu_()
        if self.oriented:
            both = self.events(states[events].flatten(1)).index_select(0, pairs)
            states = self.norm(states + (self.word(states) + both).relu_())
        pooled = nn.functional.embedding_bag(nodes, states, starts, mode="max")
        return states[events], pooled


class _Neighbours:
    """Each node with its parent and children, as bags."""

    def __init__(self, nodes: Tensor, parents: Tensor) -> None:
        children = nodes[parents != nodes]
        owners = torch.cat([nodes, children, parents[children]])
        self.members = torch.cat([nodes, parents[children], children])[owners.argsort(stable=True)]
        counts = owners.bincount(minlength=len(nodes))
        self.offsets, self.share = counts.cumsum(0) - counts, 1 / counts[:, None]

    def mean(self, states: Tensor) -> Tensor:
        total: Tensor = _SymmetricSum.apply(states, self.members, self.offsets)
        return total.mul_(self.share)


class _SymmetricSum(torch.autograd.Function):
    """A product with a symmetric adjacency matrix, whose gradient is the same product."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, members: Tensor, offsets: Tensor) -> Tensor:
        ctx.save_for_backward(members, offsets)
        return nn.functional.embedding_bag(members, states.detach(), offsets, mode="sum")

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        members, offsets = ctx.saved_tensors
        return nn.functional.embedding_bag(members, gradient, offsets, mode="sum"), None, None
