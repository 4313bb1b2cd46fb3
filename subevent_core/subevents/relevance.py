"""How likely a word is to decide a pair. The learned cost and NIL's mass follow from it."""

import torch
from torch import Tensor, nn

from subevent_core.subevents.pairs import PLACES, Block, place
from subevent_core.subevents.transport import GENEROSITY

_HIDDEN, _KINDS = 96, 8
#: A support of 1 means that hiding the word is expected to cost a link this much probability.
SUPPORT_UNIT = 0.03
#: A word is as likely kept as not at the first support, and its log-odds rise by the second a unit.
_ENOUGH_SUPPORT, _SLOPE = 0.6, 12


class Relevance(nn.Module):
    """A word's score: what sort of word it is, times what that sort counts where it stands."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.word = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, _KINDS)
        )
        self.weights = nn.Parameter(0.1 * torch.randn(PLACES, _KINDS))
        self.bias = nn.Parameter(torch.zeros(PLACES))

    def in_places(self, standardised: Tensor) -> Tensor:
        """The score of each word in each place. Shape (words, places)."""
        kinds: Tensor = self.word(standardised).float()
        return kinds[:, :1] + kinds @ self.weights.T + self.bias


def supported(cue: Tensor, support: Tensor) -> Tensor:
    """The log-odds that a word decides a pair, as a cue or by its support for a link."""
    return torch.logaddexp(cue, _SLOPE * (support - _ENOUGH_SUPPORT) - GENEROSITY)


def in_block(in_places: Tensor, block: Block) -> Tensor:
    """The log-odds of each word for each pair. Shape (pairs, words)."""
    own = in_places[block.span.start : block.span.stop]
    return own.T.gather(0, place(block.steps).long())
