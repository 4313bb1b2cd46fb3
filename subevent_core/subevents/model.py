"""The relation head: word vectors and a pruned graph in, scores for the four labels out."""

from dataclasses import dataclass
from typing import Annotated, Self, cast

import torch
from msgspec import Meta, field
from torch import Tensor, nn

from subevent_core.document import LABELS
from subevent_core.nn.heads import Head, HeadConfig, Standardiser
from subevent_core.subevents import features
from subevent_core.subevents.decoding import OperatingPoint
from subevent_core.subevents.gcn import GCN
from subevent_core.subevents.pruning import Graphs
from subevent_core.subevents.relevance import Relevance, supported
from subevent_core.subevents.settings import Pruning

#: mSubEvent's labels are not closed and lack COREF, so it has classifiers of its own.
MAIN = "main"
_COST_WIDTH = 128
Size = Annotated[int, Meta(ge=1, le=4096)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class RelationConfig(HeadConfig, frozen=True, kw_only=True):
    """The relation head's settings.

    Attributes:
        cost_width: The cost compares this many leading channels: the first layer that is read.
            Training fills it in.
        learned_cost: Compare a learned projection instead, trained through the plan.
        support: The learned equations also keep the words that a link rests on. Training fills
            it in.
        hidden: The width of the GCN.
        depth: Its layers. With 0, word vectors are pooled as they are.
        pair_hidden: The width of the classifier.
        members: Classifiers side by side on the one GCN, whose scores are averaged.
        pair_features: Add the mentions' own vectors, their product, positions and likeness to
            the paper's [event 1, event 2, max-pool].
        clashes: Add to them whether the mentions' dates, numbers and names agree.
        subjects: Add to them how sharply the text changes its subject between the mentions.
        oriented: Tell the GCN where in the graph the two events lie.
        attention: Add to them the encoders' attention between the two mentions.
        attention_width: How many numbers that is. Training fills it in.
        graph_only: The share of training pairs that go without those, so that the graph must tell.
        outputs: Each has its own classifiers. Training fills it in.
        languages: Those that it was trained on.
        points: An operating point for each protocol, chosen on dev.
    """

    pruning: Pruning = Pruning()
    cost_width: int = 0
    learned_cost: bool = False
    support: bool = False
    hidden: Size = 96
    depth: Annotated[int, Meta(ge=0, le=8)] = 2
    pair_hidden: Size = 192
    members: Annotated[int, Meta(ge=1, le=16)] = 1
    pair_features: bool = True
    clashes: bool = False
    subjects: bool = False
    oriented: bool = False
    attention: bool = False
    attention_width: int = 0
    graph_only: Share = 0.0
    dropout: Share = 0.3
    input_dropout: Share = 0.3
    outputs: tuple[str, ...] = (MAIN,)
    languages: tuple[str, ...] = ()
    points: dict[str, OperatingPoint] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    """What all pairs of a document share.

    Attributes:
        words: The GCN's input for each word in each role.
        mentions: Shape (members, mentions, pair_hidden).
        units: The mentions' vectors at unit length. Shape (mentions, width).
        output: Whose classifiers it is for.
    """

    words: Tensor
    mentions: Tensor
    units: Tensor
    output: str


class RelationHead(Head):
    """OT-GCN. Its work is split into what is done for each word, mention and pair."""

    config_type = RelationConfig
    config: RelationConfig

    def __init__(self, config: RelationConfig) -> None:
        super().__init__()
        self.config = config
        self.standardise = Standardiser(config.width)
        self.project = nn.Linear(config.width, config.hidden)
        self.gcn = GCN(hidden=config.hidden, depth=config.depth, oriented=config.oriented)
        self.classifiers = nn.ModuleDict({name: _Classifiers(config) for name in config.outputs})
        if config.attention:
            self.standardise_attention = Standardiser(config.attention_width)
        self.relevance = Relevance(config.width) if config.pruning.equations == "learned" else None
        self.support = Relevance(config.width) if config.support else None
        if config.learned_cost:
            self.metric = nn.Linear(config.cost_width, _COST_WIDTH, bias=False)

    def train(self, mode: bool = True) -> Self:
        """Relevance and support are taught first and then fixed, so they have no dropout here."""
        super().train(mode)
        for taught in filter(None, (self.relevance, self.support)):
            taught.eval()
        return self

    def odds(self, vectors: Tensor) -> Tensor:
        """The log-odds that each word decides a pair, in each place. Shape (words, places)."""
        standard = self.standardise(vectors)
        cue = cast(Relevance, self.relevance).in_places(standard)
        return supported(cue, self.support.in_places(standard)) if self.support else cue

    def cost_vectors(self, vectors: Tensor, settings: Pruning) -> Tensor:
        """A document's words as the transport cost compares them. Shape (words, width)."""
        compared = vectors[:, : self.config.cost_width].float()
        if settings.equations == "paper":
            return compared
        compared = (compared - compared.mean(0)).mul_(self.standardise.scale[: compared.size(1)])
        if self.config.learned_cost:
            compared = self.metric(compared)
        return nn.functional.normalize(compared, dim=-1)

    def read(self, vectors: Tensor, events: Tensor, output: str) -> Reading:
        """Project the words, and the mentions whose head words are `events`, once for all pairs."""
        standard = self.standardise(vectors)
        own = standard[events]
        if self.training:
            kept = nn.functional.dropout(standard.new_ones(standard.size(1)), self.config.dropout)
            standard = standard * kept
        classifiers = cast(_Classifiers, self.classifiers[output])
        return Reading(
            words=self.gcn.in_roles(self.project(standard)),
            mentions=classifiers.mention(own.expand(self.config.members, -1, -1)),
            units=nn.functional.normalize(own, dim=-1),
            output=output,
        )

    def forward(
        self, reading: Reading, graphs: Graphs, pairs: Tensor, known: Tensor, attention: Tensor
    ) -> Tensor:
        """Score pairs. Shape (members, pairs, labels).

        Args:
            pairs: Mention indices. Shape (pairs, 2).
            known: The pairs' features. Shape (pairs, features).
            attention: Shape (pairs, attention_width).
        """
        events, pooled = self.gcn(reading.words, graphs, weighted=self.config.learned_cost)
        used, local = pairs.unique(return_inverse=True)
        units = reading.units[used]
        scores: Tensor = self.classifiers[reading.output](
            torch.cat([events.flatten(1), pooled], dim=1),
            *(reading.mentions.index_select(1, side) for side in pairs.T),
            cosine=(units @ units.T)[local[:, 0], local[:, 1], None],
            known=known,
            attention=self.standardise_attention(attention) if self.config.attention else None,
        )
        return scores.float()


class _Linears(nn.Module):
    """One linear layer for each member, on inputs of shape (members, rows, inputs)."""

    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(members, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, inputs.expand(len(self.weight), -1, -1), self.weight)


class _Classifiers(nn.Module):
    """Two-layer networks over [event 1, event 2, max-pool] and the pair's own features."""

    def __init__(self, config: RelationConfig) -> None:
        super().__init__()
        members, width = config.members, config.pair_hidden
        self.pair_features, self.graph_only = config.pair_features, config.graph_only
        self.mention = nn.Sequential(
            nn.Dropout(config.input_dropout),
            _Linears(members, config.width, width),
            nn.Dropout(config.dropout),
        )
        self.graph = _Linears(members, 3 * config.hidden, width)
        self.pair = _Linears(members, 4 * width, width)
        self.cosine = nn.Parameter(torch.randn(members, 1, width))
        self.values = features.values(clashes=config.clashes, subjects=config.subjects)
        self.known = _Linears(members, self.values, width)
        if config.attention:
            self.attention = _Linears(members, config.attention_width, width)
        self.out = nn.Sequential(
            nn.GELU(), nn.Dropout(config.dropout), _Linears(members, width, len(LABELS))
        )

    def forward(
        self,
        summary: Tensor,
        first: Tensor,
        second: Tensor,
        *,
        cosine: Tensor,
        known: Tensor,
        attention: Tensor | None = None,
    ) -> Tensor:
        hidden = self.graph(summary)
        if self.pair_features:
            both = torch.cat([first, second, first * second, (first - second).abs()], dim=-1)
            marks = summary.new_zeros(len(known), self.values).scatter_(1, known, 2.0)
            own = self.pair(both) + self.known(marks) + cosine * self.cosine
            if attention is not None:
                own = own + self.attention(2 * attention)
            if self.training:
                own = own * (torch.rand_like(own[..., :1]) >= self.graph_only)
            hidden = hidden + own
        scores: Tensor = self.out(hidden)
        return scores
