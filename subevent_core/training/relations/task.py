"""What the relation head learns from in an epoch, and its score on dev."""

from collections import defaultdict
from collections.abc import Sequence
from math import log
from random import Random
from statistics import fmean

import numpy as np
import torch
from sklearn.metrics import average_precision_score

from subevent_core.scoring.protocols import origin
from subevent_core.subevents.decoding import NONE, SAME, OperatingPoint
from subevent_core.subevents.model import RelationHead
from subevent_core.training.loop import Output
from subevent_core.training.relations import examples as data
from subevent_core.training.relations.examples import Encoded, Example, Sample
from subevent_core.training.relations.recipe import RelationRecipe


class RelationTask:
    """The dev score is the average precision of subevent links, as a mean over corpora.

    Unrelated pairs are sampled in some documents and kept whole in others. The loss allows for
    each document's own share, so that all teach the same probabilities.
    """

    def __init__(
        self,
        recipe: RelationRecipe,
        head: RelationHead,
        train: Sequence[Encoded],
        dev: Sequence[Encoded],
    ) -> None:
        self.recipe = recipe
        self.train, self.dev = (data.examples(head, c, listed_only=True) for c in (train, dev))
        fresh = OperatingPoint(bias=(0, 0, 0, -log(recipe.norel_share)))
        self._point = head.config.points.get("all-pairs", fresh)

    def batches(self, random: Random) -> list[list[Sample]]:
        generator = np.random.default_rng(random.getrandbits(32))
        # The versions of a minimal pair stay together, so that what they share cancels in a step.
        together: dict[object, list[Sample]] = defaultdict(list)
        for example in self.train:
            size, chance = len(example.pairs), example.targets @ self._shares(example)
            for turn in range(int(self.recipe.repeat.get(example.corpus, 1) + random.random())):
                chosen = generator.random(size) < chance
                part = generator.permutation(chosen.sum()) // (self.recipe.batch_pairs or size)
                parts = np.full(size, -1)
                parts[chosen] = part
                for number in np.unique(part):
                    together[example.twins, turn, number].append(Sample(example, parts == number))
        words = 1 if self.recipe.batch_pairs else self.recipe.batch_words
        mixed = random.sample(list(together.values()), len(together))
        batches = data.grouped([sample for samples in mixed for sample in samples], words)
        return random.sample(batches, len(batches))

    def forward(self, model: RelationHead, batch: list[Sample]) -> list[Output]:
        """Every member learns alone."""
        scores = data.batch_scores(model, batch)
        shares = np.repeat(
            [self._shares(s.example) for s in batch], [s.chosen.sum() for s in batch], 0
        )
        thinned = np.concatenate([s.example.targets[s.chosen] for s in batch]) * shares
        changed = np.concatenate([s.example.changed[s.chosen] for s in batch])
        contrasted = np.take(self.recipe.contrast_weights, thinned.argmax(1) == NONE)
        weights = np.where(changed, contrasted, 1) / thinned.sum(1)
        targets, offsets = (
            torch.from_numpy(array).to(scores)
            for array in (thinned * weights[:, None], np.log(shares) + self._point.bias)
        )
        scores = scores / self._point.temperature + offsets
        return [(scores.flatten(0, 1), targets.repeat(len(scores), 1))]

    def score(self, model: RelationHead) -> float:
        right: dict[str, list[bool]] = defaultdict(list)
        links: dict[str, list[float]] = defaultdict(list)
        for example, scored in zip(self.dev, data.scored(model, self.dev), strict=True):
            right[example.corpus] += (example.labels[:, None] == np.arange(SAME)).ravel().tolist()
            links[example.corpus] += (
                self._point.probabilities(scored.scores)[:, :SAME].ravel().tolist()
            )
        return 100 * fmean(
            average_precision_score(right[c], links[c]) for c in right if any(right[c])
        )

    def _shares(self, example: Example) -> np.ndarray:
        """For each label, the chance that a pair with it is sampled."""
        whole = origin(example.document).sampled or example.changed.any()
        return np.array([1, 1, 1, 1 if whole else self.recipe.norel_share])
