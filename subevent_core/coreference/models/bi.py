"""A bi-encoder: frozen encoders read each mention once, and a small network compares them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from subevent_core.coreference.data import IDENTICAL, Excerpt, Topic, joined
from subevent_core.coreference.models import lexical
from subevent_core.coreference.models.context import surroundings
from subevent_core.coreference.models.settings import PairConfig
from subevent_core.encoder.pool import shared_pool
from subevent_core.encoder.texts import Means, frozen
from subevent_core.nn.heads import Standardiser

_INSIDE = 32
_NOISE, _DROPOUT = 0.8, 0.3
#: Added to the variances before whitening, as a share of their mean.
_RIDGES = 0.5, 5.0


class Views(NamedTuple):
    """One layer's vectors as unit vectors, in three ways. Each has the shape (mentions, width)."""

    centred: Tensor
    whitened: Tensor
    whitened_by_event: Tensor


@dataclass(frozen=True)
class MentionViews:
    """What is known of each mention before it is compared. What is unknown is 0.

    Attributes:
        traits: What the mention is like on its own. Shape (mentions, width).
        alone: By layer of every encoder, the mention read without its context.
        article: By layer of the first encoder, the mean of its article's sentences.
        inside: Likewise the mention as read in its sentence.
        sentence: Likewise that sentence.
    """

    spans: Sequence[Excerpt]
    traits: Tensor
    alone: list[Views]
    article: list[Views]
    inside: list[Views]
    sentence: list[Views]

    def compared(self) -> list[Tensor]:
        """Every view, in the order in which the classifier reads their cosines."""
        return [*chain(*self.alone, *self.article, *self.inside, *self.sentence)]


class Space(nn.Module):
    """The statistics of one layer's mention vectors.

    A few directions, such as clause or noun phrase, dominate a plain cosine. One whitening evens
    out those in which all mentions differ, and another those in which mentions of one event do.
    """

    mean: Tensor
    sentence_mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("sentence_mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.whiten = nn.Parameter(torch.zeros(2, width, width), requires_grad=False)

    def fit(self, vectors: Tensor, same: np.ndarray) -> None:
        """Take the statistics from vectors of shape (mentions, width) and their identity pairs."""
        spreads = vectors - vectors.mean(0), vectors[same[:, 0]] - vectors[same[:, 1]]
        for whiten, spread, ridge in zip(self.whiten, spreads, _RIDGES, strict=True):
            variances, directions = torch.linalg.eigh(spread.T @ spread)
            shares = variances.clamp_min(0) / variances.mean().clamp_min(1e-9)
            whiten.copy_(directions / (shares + ridge).sqrt())
        self.mean.copy_(vectors.mean(0))
        self.scale.copy_(1 / vectors.std(0, correction=0).clamp_min(1e-2))

    def views(
        self, vectors: Tensor, *, known: Tensor | float = 1.0, of_sentences: bool = False
    ) -> Views:
        """The vectors centred, and whitened in both ways. They are 0 where not `known`."""
        centred = vectors - (self.sentence_mean if of_sentences else self.mean)
        ways = centred, *(centred @ whiten for whiten in self.whiten)
        return Views(*(normalize(own, dim=-1) * known for own in ways))


class BiEncoder(nn.Module):
    """Every encoder reads the mention alone. The first also reads its sentence and its article.

    Each pair is scored in both orders, so swapping it mirrors its scores.
    """

    def __init__(self, config: PairConfig) -> None:
        super().__init__()
        self.layers, self.dtype = config.encoders, torch.float32
        self.spaces: Any = nn.ModuleList(map(Space, config.widths))
        self._first = len(next(iter(self.layers.values())))
        self.from_alone = nn.Linear(sum(config.widths), config.traits)
        self.from_inside = nn.Linear(sum(config.widths[: self._first]), _INSIDE, bias=False)
        known = 3 * (len(self.spaces) + 3 * self._first) + lexical.SIMILARITIES + lexical.PLACES + 1
        self.standardise = Standardiser(known)
        self.classify = nn.Sequential(
            nn.Linear(3 * (config.traits + _INSIDE + 1) + known, config.hidden),
            nn.GELU(),
            nn.Linear(config.hidden, 3),
        )

    def encoders(self) -> list[Means]:
        """The encoders, loaded on first use."""
        pool = shared_pool(self.from_alone.weight.device, self.dtype)
        return [frozen(name, layers, pool) for name, layers in self.layers.items()]

    @torch.no_grad()
    def fit(self, batches: Sequence[Topic]) -> None:
        """Take the statistics of the vectors and the features from some training batches."""
        whole = joined(batches)
        for space, vectors in zip(self.spaces, self._alone(whole.spans), strict=True):
            space.fit(vectors, whole.pairs[whole.gold == IDENTICAL])
        placed = [span for span in whole.spans if span.context] or whole.spans
        sentences = self.encoders()[0](list(map(surroundings, placed)))[:, 0].mean(0)
        for space, mean in zip(self.spaces, sentences, strict=False):
            space.sentence_mean.copy_(mean)
        self.standardise.fit(_features(self.read(b.spans), b.pairs) for b in batches[:80])
        self.standardise.scale.clamp_(max=20)  # A feature that training hardly saw stays small.

    def forward(self, spans: Sequence[Excerpt], pairs: np.ndarray) -> Tensor:
        """Shape (pairs, classes)."""
        with torch.autocast(self.from_alone.weight.device.type, enabled=False):
            return self.compare(self.read(spans), pairs)

    def read(self, spans: Sequence[Excerpt]) -> MentionViews:
        """Encode the mentions, and the sentences of those that have one."""
        alone, parts = self._alone(spans), [surroundings(span) for span in spans]
        sentences, inside = self.encoders()[0](parts).unbind(1)
        placed = inside.new_tensor([bool(span.context) for span in spans])[:, None]
        named = placed * placed.new_tensor([bool(span.article) for span in spans])[:, None]
        _, numbers = np.unique([span.article for span in spans], return_inverse=True)
        owner = torch.from_numpy(numbers).to(placed.device)
        totals = torch.zeros_like(sentences).index_add_(0, owner, sentences)
        articles = totals[owner] / owner.bincount()[owner, None, None]
        projected = [
            self.from_alone(self._standard(alone)),
            self.from_inside(self._standard(inside.unbind(1))) * placed,
        ]
        traits = (0.06 * torch.cat(projected, 1)).tanh()
        lengths = torch.from_numpy(2 * lexical.lengths(spans)[:, None] - 3.5).to(traits)
        traits = torch.cat([nn.functional.dropout(traits, _DROPOUT, self.training), lengths], 1)
        return MentionViews(
            spans,
            traits,
            alone=self._views(alone),
            article=self._views(articles.unbind(1), known=named, of_sentences=True),
            inside=self._views(inside.unbind(1), known=placed),
            sentence=self._views(sentences.unbind(1), known=placed, of_sentences=True),
        )

    def compare(self, reading: MentionViews, pairs: np.ndarray) -> Tensor:
        """Shape (pairs, classes)."""
        a, b = reading.traits[pairs[:, 0]], reading.traits[pairs[:, 1]]
        shared = [a * b, self.standardise(_features(reading, pairs))]
        there, back = (self.classify(torch.cat([*own, *shared], 1)) for own in ((a, b), (b, a)))
        same, _, apart = (there + back).T
        return torch.stack([same, 2 * there[:, 1], 2 * back[:, 1], apart], 1)

    def _alone(self, spans: Sequence[Excerpt]) -> list[Tensor]:
        parts = [surroundings(span.bare()) for span in spans]
        return [own for means in self.encoders() for own in means(parts)[:, 0].unbind(1)]

    def _views(self, layers: Sequence[Tensor], **how: Any) -> list[Views]:
        return [space.views(own, **how) for space, own in zip(self.spaces, layers, strict=False)]

    def _standard(self, layers: Sequence[Tensor]) -> Tensor:
        both = zip(self.spaces, layers, strict=False)
        vectors = torch.cat([(own - space.mean) * space.scale for space, own in both], 1)
        return vectors + _NOISE * torch.randn_like(vectors) if self.training else vectors


def _features(reading: MentionViews, pairs: np.ndarray) -> Tensor:
    """Cosines, shared words, discourse features, and whether both mentions have a context."""
    used, ends = np.unique(pairs, return_inverse=True)
    spans, ends = [reading.spans[n] for n in used], ends.reshape(-1, 2)
    views = (view[used] for view in reading.compared())
    cosines = torch.stack([own @ own.T for own in views], 2)[ends[:, 0], ends[:, 1]]
    words = lexical.similarities([span.text for span in spans], ends)
    placed = np.array([bool(span.context) for span in spans])[ends].all(1, keepdims=True)
    others = np.hstack([words, lexical.places(spans, ends), placed])
    return torch.cat([cosines, torch.from_numpy(others).to(cosines)], 1)
