"""What a coreference model learns from: batches of pairs, and the decisions that gold settles."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil
from random import Random
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from subevent_core.coreference import data
from subevent_core.coreference.data import APART, FIRST, IDENTICAL, SECOND, Topic
from subevent_core.subevents.pairs import all_pairs
from subevent_core.training.loop import Output

#: A pipeline is a `link` stage and a `type` stage.
Stage = Literal["link", "type", "joint"]
#: Groups of classes to tell apart, and the group of each gold label that settles the choice.
Decision = tuple[Sequence[Sequence[int]], dict[int, int]]

_PARTS = (FIRST, SECOND, data.EITHER)
_WHOLE: Decision = [[FIRST], [SECOND]], {FIRST: 0, SECOND: 1}
_TYPES = {IDENTICAL: 0} | dict.fromkeys(_PARTS, 1)
#: The paper's decision in each stage.
DECISIONS: dict[Stage, Decision] = {
    "link": ([[IDENTICAL, FIRST, SECOND], [APART]], dict.fromkeys(_TYPES, 0) | {APART: 1}),
    "type": ([[IDENTICAL], [FIRST, SECOND]], _TYPES),
    "joint": ([[IDENTICAL], [FIRST, SECOND], [APART]], _TYPES | {APART: 2}),
}
#: The same, where gold always says which mention is the whole.
_DIRECTED: dict[Stage, Decision] = {
    "link": DECISIONS["link"],
    "type": ([[c] for c in range(APART)], {c: c for c in range(APART)}),
    "joint": ([[c] for c in data.CLASSES], {c: c for c in data.CLASSES}),
}
#: For corpora that mark only identity, or only part-whole.
_PARTIAL: dict[int, Decision] = {
    data.NOT_SAME: ([[IDENTICAL], [FIRST, SECOND, APART]], {IDENTICAL: 0, data.NOT_SAME: 1}),
    data.NOT_PART: (
        [[FIRST], [SECOND], [IDENTICAL, APART]],
        {FIRST: 0, SECOND: 1, data.NOT_PART: 2},
    ),
}


def settled(gold: np.ndarray, decision: Decision) -> tuple[np.ndarray, np.ndarray]:
    """The pairs whose gold label settles a decision, and the right group for each."""
    groups = np.array([decision[1].get(code, -1) for code in gold.tolist()], int)
    return np.flatnonzero(groups >= 0), groups[groups >= 0]


def outputs(scores: Tensor, gold: np.ndarray, stage: Stage) -> list[Output]:
    """Scores for the groups of each decision that some pair's gold label settles."""
    decisions = [decision for code, decision in _PARTIAL.items() if code in gold]
    if not decisions or stage != "joint":
        decisions = [DECISIONS[stage], _WHOLE] if data.EITHER in gold else [_DIRECTED[stage]]
    found = []
    for decision in decisions:
        rows, groups = settled(gold, decision)
        if len(rows):
            grouped = [scores[rows][:, list(group)].float().logsumexp(1) for group in decision[0]]
            found.append((torch.stack(grouped, 1), torch.from_numpy(groups).to(scores.device)))
    return found


class PairTask:
    """Batches from one corpus at a time.

    Args:
        corpora: Each corpus's topics, and how often an epoch goes through them.
        size: Pairs in a batch, or with `by_mention` its mentions, with all pairs among them.
        bare: The share of batches whose contexts are hidden.
        strangers: With `by_mention`, unrelated pairs from different topics to add to a batch, as
            a share of its own pairs.
        measure: The score on dev.
    """

    def __init__(
        self,
        corpora: Sequence[tuple[Sequence[Topic], float]],
        stage: Stage,
        *,
        size: int,
        by_mention: bool,
        bare: float,
        strangers: float,
        measure: Callable[[], float],
    ) -> None:
        self.corpora, self.stage, self.measure = corpora, stage, measure
        self.size, self.by_mention, self.bare, self.strangers = size, by_mention, bare, strangers

    def batches(self, random: Random) -> list[Topic]:
        generator, found = np.random.default_rng(random.getrandbits(32)), []
        cut = self._of_mentions if self.by_mention else self._of_pairs
        for topics, times in self.corpora:
            rounds = [cut(topics, generator) for _ in range(ceil(times))]
            found += (
                [b for own in rounds for b in own][: round(times * len(rounds[0]))]
                if rounds
                else []
            )
        random.shuffle(found)
        return [self._hidden(batch, random) for batch in found]

    def forward(self, model: nn.Module, batch: Topic) -> list[Output]:
        return outputs(model(batch.spans, batch.pairs), batch.gold, self.stage)

    def score(self, model: nn.Module) -> float:
        return self.measure()

    def _hidden(self, batch: Topic, random: Random) -> Topic:
        """Hide contexts, or only the articles that they are from, as a pair table would."""
        # In corpora of triggers that mark only identity, the words alone cannot settle a pair.
        if random.random() < self.bare and data.NOT_SAME not in batch.gold:
            return _with_twins(batch.bare())
        if self.by_mention and random.random() < 0.2:
            return replace(batch, spans=[replace(span, article="") for span in batch.spans])
        return batch

    def _of_pairs(self, topics: Sequence[Topic], generator: np.random.Generator) -> list[Topic]:
        whole = data.joined(topics)
        order = generator.permutation(len(whole.pairs))
        return [whole.take(rows) for rows in np.array_split(order, ceil(len(order) / self.size))]

    def _of_mentions(self, topics: Sequence[Topic], generator: np.random.Generator) -> list[Topic]:
        parts = [
            _sample(topic, self.size, generator)
            for topic in topics
            for _ in range(ceil(len(topic.spans) / self.size))
        ]
        groups: list[list[Topic]] = []
        for index in generator.permutation(len(parts)):
            if not groups or sum(len(part.spans) for part in groups[-1]) >= self.size:
                groups.append([])
            groups[-1].append(parts[index])
        return [self._with_strangers(group, generator) for group in groups]

    def _with_strangers(self, group: Sequence[Topic], generator: np.random.Generator) -> Topic:
        batch = data.joined(group)
        if APART not in batch.gold:
            return batch
        names = np.array([part.name for part in group for _ in part.spans])
        pairs = all_pairs(len(names))
        pairs = generator.permutation(pairs[names[pairs[:, 0]] != names[pairs[:, 1]]])
        pairs = pairs[: round(self.strangers * len(batch.pairs))]
        gold = np.concatenate([batch.gold, np.full(len(pairs), APART)])
        return Topic(batch.name, batch.spans, np.concatenate([batch.pairs, pairs]), gold)


def _with_twins(batch: Topic) -> Topic:
    """Pair some mentions with themselves. Writers vary their words, so corpora lack such pairs."""
    twins = np.arange(0, len(batch.spans), 8).repeat(2).reshape(-1, 2)
    gold = np.concatenate([batch.gold, np.full(len(twins), IDENTICAL)])
    return Topic(batch.name, batch.spans, np.concatenate([batch.pairs, twins]), gold)


def _sample(topic: Topic, size: int, generator: np.random.Generator) -> Topic:
    """All pairs among about `size` mentions, most of which come from linked pairs."""
    if len(topic.spans) <= size:
        return topic
    linked = np.flatnonzero(data.THREE_WAY[topic.gold] < 2)
    some = generator.permutation(linked)[: size // 3]
    rows = np.concatenate([some, generator.integers(len(topic.pairs), size=size)])
    chosen = list(dict.fromkeys(topic.pairs[rows].ravel().tolist()))[: max(size, 2)]
    return topic.take(np.flatnonzero(np.isin(topic.pairs, chosen).all(1)))
