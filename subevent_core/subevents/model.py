"""The relation head: word vectors and a pruned graph in, scores for the four labels out."""

from typing import Annotated

import torch
from msgspec import Meta
from torch import Tensor, nn

from subevent_core.document import LABELS
from subevent_core.heads import Head, HeadConfig, Standardiser
from subevent_core.subevents import features
from subevent_core.subevents.decoding import OperatingPoint
from subevent_core.subevents.gcn import GCN
from subevent_core.subevents.pruning import Graphs
from subevent_core.subevents.settings import Pruning

#: mSubEvent's labels are not closed and lack COREF, so it has an output layer of its own.
OUTPUTS = ("main", "msubevent")
_COST_WIDTH = 128
Size = Annotated[int, Meta(ge=1, le=4096)]


class RelationConfig(HeadConfig, frozen=True, kw_only=True):
    """The relation head's settings.

    Attributes:
        cost_width: The cost compares this many leading channels: the first layer that is read.
        learned_cost: Compare a learned projection instead, trained through the plan.
        hidden: The width of the GCN.
        depth: Its layers. With 0, word vectors are pooled as they are.
        pair_hidden: The width of the classifier.
        members: Classifiers side by side on the one GCN, whose scores are averaged.
        pair_features: Add the mentions' own vectors, their product, positions and likeness to
            the paper's [event 1, event 2, max-pool].
        languages: Those that it was trained on.
        points: An operating point for each protocol, chosen on dev.
    """

    pruning: Pruning = Pruning()
    cost_width: int = 768
    learned_cost: bool = False
    hidden: Size = 96
    depth: Annotated[int, Meta(ge=0, le=8)] = 2
    pair_hidden: Size = 192
    members: Annotated[int, Meta(ge=1, le=16)] = 1
    pair_features: bool = True
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.3
    languages: tuple[str, ...] = ()
    points: dict[str, OperatingPoint] = {}


class RelationHead(Head):
    """OT-GCN. Its work is split into what is done for each word, mention and pair."""

    config_type = RelationConfig
    config: RelationConfig

    def __init__(self, config: RelationConfig) -> None:
        super().__init__()
        self.config = config
        self.standardise = Standardiser(config.width)
        self.project = nn.Linear(config.width, config.hidden)
        self.gcn = GCN(hidden=config.hidden, depth=config.depth)
        self.members = nn.ModuleList(_Classifier(config) for _ in range(config.members))
        if config.learned_cost:
            self.metric = nn.Linear(config.cost_width, _COST_WIDTH, bias=False)

    def cost_vectors(self, vectors: Tensor, settings: Pruning) -> Tensor:
        """A document's words as the transport cost compares them. Shape (words, width)."""
        compared = vectors[:, : self.config.cost_width].float()
        if settings.equations == "paper":
            return compared
        compared = (compared - compared.mean(0)) * self.standardise.scale[: compared.size(1)]
        if self.config.learned_cost:
            compared = self.metric(compared)
        return nn.functional.normalize(compared, dim=-1)

    def read(self, vectors: Tensor, events: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Project the words, and the mentions whose head words are `events`, once for all pairs.

        Returns:
            Words of shape (words, hidden); mentions for each member, of shape
            (mentions, members, pair_hidden); and unit vectors of the mentions.
        """
        standard = self.standardise(vectors)
        dropped = standard
        if self.training:
            dropped = standard * nn.functional.dropout(standard.new_ones(standard.size(1)), 0.2)
        own = standard[events]
        mentions = torch.stack([member.mention(own) for member in self.members], dim=1)
        return self.project(dropped), mentions, nn.functional.normalize(own, dim=-1)

    def forward(
        self, read: tuple[Tensor, Tensor, Tensor], graphs: Graphs, pairs: Tensor, known: Tensor
    ) -> Tensor:
        """Score pairs.

        Args:
            read: What `read` gave.
            pairs: Mention indices. Shape (pairs, 2).
            known: The pairs' features. Shape (pairs, features).

        Returns:
            Shape (pairs, members, outputs, labels).
        """
        words, mentions, units = read
        events, pooled = self.gcn(words, graphs, weighted=self.config.learned_cost)
        summary = torch.cat([events.flatten(1), pooled], dim=1)
        used, local = pairs.unique(return_inverse=True)
        cosine = (units[used] @ units[used].T)[local[:, 0], local[:, 1], None]
        first, second = (mentions.index_select(0, side).unbind(1) for side in pairs.T)
        scores = [
            member(summary, a, b, cosine, known)
            for member, a, b in zip(self.members, first, second, strict=True)
        ]
        return torch.stack(scores, dim=1).float().unflatten(-1, (len(OUTPUTS), len(LABELS)))


class _Classifier(nn.Module):
    def __init__(self, config: RelationConfig) -> None:
        super().__init__()
        width = config.pair_hidden
        self.pair_features = config.pair_features
        self.mention = nn.Sequential(
            nn.Dropout(config.dropout), nn.Linear(config.width, width), nn.Dropout(config.dropout)
        )
        self.graph = nn.Linear(3 * config.hidden, width)
        self.pair = nn.Linear(4 * width, width)
        self.cosine = nn.Parameter(torch.randn(width))
        self.known = nn.Parameter(0.1 * torch.randn(features.VALUES, width))
        self.out = nn.Sequential(
            nn.GELU(), nn.Dropout(config.dropout), nn.Linear(width, len(OUTPUTS) * len(LABELS))
        )

    def forward(
        self, summary: Tensor, first: Tensor, second: Tensor, cosine: Tensor, known: Tensor
    ) -> Tensor:
        hidden = self.graph(summary)
        if self.pair_features:
            both = torch.cat([first, second, first * second, (first - second).abs()], dim=1)
            marks = summary.new_zeros(len(known), features.VALUES).scatter_(1, known, 1.0)
            hidden = hidden + self.pair(both) + marks @ self.known + cosine * self.cosine
        scores: Tensor = self.out(hidden)
        return scores
