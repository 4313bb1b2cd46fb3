"""Teach the learned cost its cues: the words that differ in minimal pairs. It then stays fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor

from subevent_core.errors import InputError
from subevent_core.subevents import transport
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.pairs import Layout, place
from subevent_core.subevents.relevance import Relevance
from subevent_core.training.loop import Output, Schedule, fit
from subevent_core.training.relations.contrasts import Contrast
from subevent_core.training.relations.examples import Encoded

_SCHEDULE = Schedule(epochs=4, learning_rate=2e-3, weight_decay=0.05)
_VERSIONS_AT_ONCE = 24


@dataclass(frozen=True)
class _Candidates:
    """The candidate words of a tested pair: their vectors, their places, and which are cues."""

    vectors: Tensor
    places: Tensor
    cues: Tensor


class _Task:
    """The dev score is the average precision of cue words."""

    def __init__(
        self, head: RelationHead, train: Sequence[Encoded], dev: Sequence[Encoded]
    ) -> None:
        self._standardise = head.standardise
        self._train, self._dev = (
            [_candidates(head, source, source.contrast) for source in corpus if source.contrast]
            for corpus in (train, dev)
        )
        if not self._train or not self._dev:
            raise InputError(
                "model.pruning.equations=learned learns from minimal pairs. Add minimal:train to "
                "train, and minimal:dev to dev."
            )

    def batches(self, random: Random) -> list[list[_Candidates]]:
        mixed = random.sample(self._train, len(self._train))
        return [mixed[n : n + _VERSIONS_AT_ONCE] for n in range(0, len(mixed), _VERSIONS_AT_ONCE)]

    def forward(self, model: Relevance, batch: list[_Candidates]) -> list[Output]:
        columns = zip(*(vars(candidates).values() for candidates in batch), strict=True)
        vectors, places, cues = (torch.cat(column).to(model.bias.device) for column in columns)
        odds = model.in_places(self._standardise(vectors)).gather(1, places[:, None])
        return [(torch.nn.functional.pad(odds, (1, 0)), cues)]

    def score(self, model: Relevance) -> float:
        [(scores, cues)] = self.forward(model, self._dev)
        return 100 * float(average_precision_score(cues.cpu(), scores[:, 1].cpu()))


def teach(head: RelationHead, train: Sequence[Encoded], dev: Sequence[Encoded], seed: int) -> None:
    """Train and freeze the head's relevance, if it has one."""
    if head.relevance is not None:
        fit(head.relevance, _Task(head, train, dev), _SCHEDULE, seed=seed, dtype=torch.float32)
        head.relevance.requires_grad_(False)


def _candidates(head: RelationHead, source: Encoded, contrast: Contrast) -> _Candidates:
    ids, settings = [mention.id for mention in source.document.mentions], head.config.pruning
    pair = np.array([sorted(map(ids.index, contrast.tested))])
    layout = Layout(source.document)
    [block] = layout.blocks(pair, context=settings.context, device=torch.device("cpu"))
    local = transport.candidates(block, settings)[0].nonzero()[:, 0]
    words = local + block.span.start
    cues = torch.tensor([word in contrast.cues for word in words.tolist()], dtype=torch.long)
    return _Candidates(source.vectors[words], place(block.steps[:, 0, local]).long(), cues)
