"""How likely a word is to decide a pair. The learned cost and NIL's mass follow from it."""

import torch
from torch import Tensor, nn

from subevent_core.subevents.pairs import PLACES, Block, place

_HIDDEN, _KINDS = 96, 8


class Relevance(nn.Module):
    """A word's log-odds: what sort of word it is, times what that sort counts where it stands."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.word = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, _KINDS)
        )
        self.weights = nn.Parameter(0.1 * torch.randn(PLACES, _KINDS))
        self.bias = nn.Parameter(torch.zeros(PLACES))

    def in_places(self, standardised: Tensor) -> Tensor:
        """The log-odds of each word in each place. Shape (words, places)."""
        kinds: Tensor = self.word(standardised).float()
        return kinds[:, :1] + kinds @ self.weights.T + self.bias


def in_block(in_places: Tensor, block: Block) -> Tensor:
    """The log-odds of each word for each pair. Shape (pairs, words)."""
    own = in_places[block.span.start : block.span.stop]
    return own.T.gather(0, place(block.steps).long())
