"""The paper's cross-encoder: both mentions in one input, classified from [CLS]."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from subevent_core.coreference.data import APART, CLASSES, FIRST, IDENTICAL, SECOND, Excerpt
from subevent_core.coreference.models.context import clean, surroundings
from subevent_core.coreference.models.settings import PairConfig
from subevent_core.encoder.tuning import Backbone


class CrossEncoder(nn.Module):
    """The mentions enter in alphabetical order, so swapping a pair mirrors its scores."""

    def __init__(self, config: PairConfig) -> None:
        super().__init__()
        self.encoder = Backbone(config.encoder, top_layers=config.top_layers, rank=config.rank)
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.width, len(CLASSES)))

    def forward(self, spans: Sequence[Excerpt], pairs: np.ndarray) -> Tensor:
        """Shape (pairs, classes)."""
        texts = [_marked(span) for span in spans]
        ordered = [sorted((texts[a], texts[b])) for a, b in pairs.tolist()]
        scores: Tensor = self.classify(self.encoder(*zip(*ordered, strict=True)).float())
        swapped = torch.tensor([texts[a] > texts[b] for a, b in pairs], device=scores.device)
        return scores[:, [IDENTICAL, SECOND, FIRST, APART]].where(swapped[:, None], scores)


def _marked(span: Excerpt) -> str:
    return "{}[ {} ]{}".format(*surroundings(span)) if span.context else clean(span.text)
