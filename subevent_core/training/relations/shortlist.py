"""Training of the first pass, which chooses the pairs to score."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from msgspec.structs import replace
from sklearn.metrics import average_precision_score
from torch import Tensor

from subevent_core.document import Document
from subevent_core.subevents.decoding import NONE
from subevent_core.subevents.pairs import Layout, all_pairs
from subevent_core.subevents.shortlist import Shortlist, ShortlistConfig
from subevent_core.training.cache import cached_vectors
from subevent_core.training.loop import Output
from subevent_core.training.recipe import Recipe, documents
from subevent_core.training.relations.calibration import gold_labels
from subevent_core.training.relations.examples import parsed

_DOCUMENTS_AT_ONCE = 8


class ShortlistRecipe(Recipe, frozen=True, kw_only=True):
    """`base` is the model whose built-in parser finds each mention's head word."""

    model: ShortlistConfig
    base: str = "fast"


@dataclass(frozen=True)
class _Mentions:
    """The vectors of a document's mentions, with all their pairs and the labels of those."""

    vectors: Tensor
    pairs: Tensor
    labels: Tensor


class _Task:
    """The dev score is the average precision of related pairs."""

    def __init__(self, recipe: ShortlistRecipe) -> None:
        self.train, self.dev = (_read(recipe, documents(s)) for s in (recipe.train, recipe.dev))

    def batches(self, random: Random) -> list[list[_Mentions]]:
        mixed = random.sample(self.train, len(self.train))
        return [mixed[n : n + _DOCUMENTS_AT_ONCE] for n in range(0, len(mixed), _DOCUMENTS_AT_ONCE)]

    def forward(self, model: Shortlist, batch: list[_Mentions]) -> list[Output]:
        device = model.bias.device
        roles = model.roles(torch.cat([own.vectors for own in batch]).to(device))
        scores = [
            model(part, torch.arange(part.size(1), device=device))[*own.pairs.T]
            for own, part in zip(
                batch, roles.split([len(o.vectors) for o in batch], 1), strict=True
            )
        ]
        labels = torch.cat([own.labels for own in batch]).to(device)
        return [(torch.nn.functional.pad(torch.cat(scores), (0, 1)), labels)]

    def score(self, model: Shortlist) -> float:
        [(scores, labels)] = self.forward(model, self.dev)
        related = (labels != NONE).cpu()
        return 100 * float(average_precision_score(related, scores[:, :NONE].amax(1).cpu()))


def train_shortlist(recipe: ShortlistRecipe) -> float:
    """Train and save the first pass, and return its average precision on dev."""
    task = _Task(recipe)
    torch.manual_seed(recipe.seed)
    model = Shortlist(replace(recipe.model, width=task.train[0].vectors.size(1)))
    model.standardise.fit(own.vectors for own in task.train)
    score = recipe.fit(model.to(recipe.pool().device), task)
    model.save(Path(recipe.output) / "shortlist.safetensors")
    return score


def _read(recipe: ShortlistRecipe, gold: Sequence[Document]) -> list[_Mentions]:
    pool, gold = recipe.pool(), [document for document in gold if len(document.mentions) > 1]
    gold = parsed(gold, parser="builtin", base=recipe.base, pool=pool)
    found = []
    for document, vectors in zip(
        gold, cached_vectors(gold, recipe.model.encoders, pool), strict=True
    ):
        pairs = all_pairs(len(document.mentions))
        labels, _ = gold_labels(document, pairs, None)
        own = vectors[Layout(document).events]
        found.append(_Mentions(own, torch.from_numpy(pairs), torch.from_numpy(labels)))
    return found
