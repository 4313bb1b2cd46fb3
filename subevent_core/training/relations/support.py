"""Teach the learned cost which words a link rests on, from trials. It then stays fixed.

A word's support is what its hiding is expected to cost a link. Words were hidden in groups, so the
supports in a group learn to add up to what the link lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor, nn

from subevent_core.errors import InputError
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.pairs import Layout, place
from subevent_core.subevents.relevance import SUPPORT_UNIT, Relevance
from subevent_core.training.loop import Output, Schedule, fit
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.trials import Trials

#: Each word is seen in one trial only, so what reads its vector learns slowly, lest it memorise.
_SCHEDULE = Schedule(epochs=6, learning_rate=1e-2, encoder_rate=2e-4, weight_decay=0.05)
_TEXTS_AT_ONCE, _HELD_OUT = 4, 10
#: A loss of probability far beyond this counts little more than it.
_LARGE_LOSS = 0.2


@dataclass(frozen=True)
class _Groups:
    """A text's groups of hidden words, each seen from one link.

    Attributes:
        words: The word of each member of a group. Shape (members,).
        places: Shape (members,).
        groups: Shape (members,).
        lost: The probability that the link lost. Shape (groups,).
    """

    vectors: Tensor
    words: Tensor
    places: Tensor
    groups: Tensor
    lost: Tensor


class _Learner(nn.Module):
    """Calls the part that reads word vectors `encoder`, which gives it a rate of its own."""

    def __init__(self, support: Relevance) -> None:
        super().__init__()
        self.encoder, self.support = support.word, support


class _Task:
    """The dev score is the correlation of expected and measured losses, on a tenth of the texts."""

    def __init__(self, head: RelationHead, train: Sequence[Encoded]) -> None:
        self._standardise = head.standardise
        texts = [_groups(head, source, source.trials) for source in train if source.trials]
        self._train = [text for n, text in enumerate(texts) if n % _HELD_OUT]
        self._dev = texts[::_HELD_OUT]
        if not self._train:
            raise InputError(
                "hidden_words: fewer than two articles had words hidden. Raise it, or add short "
                "articles in which the model `base` finds links."
            )

    def batches(self, random: Random) -> list[list[_Groups]]:
        mixed = random.sample(self._train, len(self._train))
        return [mixed[n : n + _TEXTS_AT_ONCE] for n in range(0, len(mixed), _TEXTS_AT_ONCE)]

    def forward(self, model: _Learner, batch: list[_Groups]) -> list[Output]:
        expected, lost = self._losses(model.support, batch)[..., None] / _LARGE_LOSS
        return [(nn.functional.pad(expected, (1, 0)), nn.functional.pad(lost, (1, 0)).softmax(1))]

    def score(self, model: _Learner) -> float:
        return 100 * float(self._losses(model.support, self._dev).corrcoef()[0, 1].nan_to_num())

    def _losses(self, support: Relevance, texts: list[_Groups]) -> Tensor:
        """The expected and the measured loss of each group. Shape (2, groups)."""
        parts = []
        for text in texts:
            vectors, words, places, groups, lost = (
                tensor.to(support.bias.device) for tensor in vars(text).values()
            )
            each = SUPPORT_UNIT * support.in_places(self._standardise(vectors))[words, places]
            parts.append(torch.stack([torch.zeros_like(lost).index_add(0, groups, each), lost]))
        return torch.cat(parts, dim=1)


def teach(head: RelationHead, train: Sequence[Encoded], seed: int) -> None:
    """Train and freeze the head's support, if it has one."""
    if head.support is not None:
        fit(_Learner(head.support), _Task(head, train), _SCHEDULE, seed=seed, dtype=torch.float32)
        head.support.requires_grad_(False)


def _groups(head: RelationHead, source: Encoded, trials: Trials) -> _Groups:
    """For each link, the hidden words that lie near it, on its path or off it."""
    lost, hidden = torch.from_numpy(trials.lost).T.float(), torch.from_numpy(trials.hidden)
    context, layout = head.config.pruning.context, Layout(source.document)
    members, start = [], 0
    for block in layout.blocks(trials.pairs, context=context, device=torch.device("cpu")):
        measured = ~lost[start : start + len(block.events), :, None].isnan()
        near = measured & block.near[:, None] & hidden[:, block.span.start : block.span.stop]
        link, group, word = near.nonzero(as_tuple=True)
        places = place(block.steps[:, link, word]).long()
        members.append((word + block.span.start, places, (link + start) * len(hidden) + group))
        start += len(block.events)
    words, places, groups = (torch.cat(column) for column in zip(*members, strict=True))
    used, groups = groups.unique(return_inverse=True)
    return _Groups(source.vectors, words, places, groups, lost.flatten()[used])
