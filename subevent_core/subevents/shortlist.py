"""A cheap first pass that chooses, from the whole document, the pairs that are scored in full."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from subevent_core.document import Document
from subevent_core.nn.heads import Head, HeadConfig, Standardiser
from subevent_core.subevents.pairs import Layout, all_pairs

#: Each mention brings this many others. A text with no more than that has all its pairs scored.
BREADTH = 40
#: These many on each side of a mention are among them, whatever their score.
_NEIGHBOURS = 5
#: They lie within so many mentions of it. Farther ones that score as well come on top of them.
REACH = 150
#: Scoring a pair takes time in step with its distance. So the far pairs are taken, best first,
#: until their distances add up to this much for each mention of the text.
_FAR_BUDGET = 500
_ROWS_AT_ONCE = 64


class ShortlistConfig(HeadConfig, frozen=True, kw_only=True):
    """`rank` is the width of a mention in each role: as a whole, as a part and as itself."""

    hidden: int = 192
    rank: int = 32
    dropout: float = 0.3


class Shortlist(Head):
    """Scores a pair by products of the two mentions' vectors, less a charge for their distance."""

    config_type = ShortlistConfig
    config: ShortlistConfig

    def __init__(self, config: ShortlistConfig) -> None:
        super().__init__()
        self.config = config
        self.standardise = Standardiser(config.width)
        self.project = nn.Sequential(
            nn.Dropout(config.dropout),
            nn.Linear(config.width, config.hidden),
            nn.GELU(),
            nn.Linear(config.hidden, 3 * config.rank),
        )
        self.bias = nn.Parameter(torch.full((3,), -2.0))
        self.charge = nn.Parameter(torch.full((3,), 0.4))

    def roles(self, mentions: Tensor) -> Tensor:
        """From the vectors of the mentions' head words to shape (3, mentions, rank)."""
        projected: Tensor = (
            self.project(self.standardise(mentions)).float() / self.config.rank**0.25
        )
        return torch.unflatten(projected, 1, (3, -1)).transpose(0, 1)

    def forward(self, roles: Tensor, rows: Tensor) -> Tensor:
        """The scores of the three links, where NOREL has 0. Shape (rows, mentions, 3)."""
        products = roles[:, rows] @ roles[[1, 0, 2]].mT
        apart = (rows[:, None] - torch.arange(roles.size(1), device=rows.device)).abs()
        return products.permute(1, 2, 0) + self.bias - self.charge * apart.log1p()[..., None]

    @torch.no_grad()
    def pairs(self, document: Document, vectors: Callable[[], Tensor]) -> np.ndarray:
        """The mention indices of the pairs to score, in text order. Shape (pairs, 2).

        Args:
            vectors: Gives the words' vectors, which a short text does not need.
        """
        count = len(document.mentions)
        if count <= BREADTH + 1:
            return all_pairs(count)
        roles = self.roles(vectors()[Layout(document).events].to(self.bias.device))
        mentions = torch.arange(count, device=roles.device)
        # Each mention's best others anywhere, and within reach.
        best, others = roles.new_empty(2, count, BREADTH), mentions.new_empty(2, count, BREADTH)
        for rows in mentions.split(_ROWS_AT_ONCE):
            apart = (rows[:, None] - mentions).abs()
            scores = self(roles, rows).amax(-1).masked_fill(apart <= _NEIGHBOURS, torch.inf)
            scores = scores.masked_fill(apart == 0, -torch.inf)
            both = torch.stack([scores, scores.masked_fill(apart > REACH, -torch.inf)])
            best[:, rows], others[:, rows] = both.topk(BREADTH)
        keys = others.minimum(mentions[:, None]) * count + others.maximum(mentions[:, None])
        return _affordable(keys.flatten().cpu().numpy(), best.flatten().cpu().numpy(), count)


def _affordable(keys: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The distinct pairs among `keys`, less the far ones for which the budget has no room."""
    order = np.argsort(-scores, kind="stable")
    keys, rank = np.unique(keys[order], return_index=True)
    pairs = np.stack(np.divmod(keys, count), axis=1)
    apart = pairs[:, 1] - pairs[:, 0]
    far = np.flatnonzero(apart > REACH)
    far = far[rank[far].argsort()]
    return np.delete(pairs, far[apart[far].cumsum() > _FAR_BUDGET * count], axis=0)
