"""A coreference model of any kind and set-up, stored as one file."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from subevent_core.coreference.data import CLASSES, Excerpt
from subevent_core.coreference.models import ensemble
from subevent_core.coreference.models.bi import BiEncoder
from subevent_core.coreference.models.cross import CrossEncoder
from subevent_core.coreference.models.outcome import Outcome, decide
from subevent_core.coreference.models.settings import PairConfig
from subevent_core.coreference.models.svm import Svm
from subevent_core.nn.hardware import mixed_precision
from subevent_core.nn.heads import Head

_STAGES: dict[str, Callable[[PairConfig], nn.Module]] = {
    "cross": CrossEncoder,
    "bi": BiEncoder,
    "svm": lambda _: Svm(),
}
_PAIRS_AT_ONCE = 512


class PairModel(Head):
    """One stage, two for a pipeline, or an ensemble's members. Only what was trained is stored.

    Attributes:
        bias: For identity and none, chosen on dev: without contexts, then with them.
    """

    config_type = PairConfig
    config: PairConfig
    bias: Tensor

    def __init__(self, config: PairConfig, members: Sequence["PairModel"] = ()) -> None:
        super().__init__()
        self.config, self.dtype = config, torch.float32
        stages = 0 if config.kind not in _STAGES else 2 if config.setup == "pipeline" else 1
        self.stages = nn.ModuleList(_STAGES[config.kind](config) for _ in range(stages))
        self.members: Any = nn.ModuleList(members or map(PairModel, config.members))
        self.weights = ensemble.Weights(len(config.members))
        self.register_buffer("bias", torch.zeros(2, 2))
        weights = self.named_parameters()
        self.pretrained = {n for n, w in weights if ".encoder." in n and not w.requires_grad}
        if members:  # Loading froze their trained weights too.
            self.pretrained = {
                f"members.{n}.{name}" for n, m in enumerate(members) for name in m.pretrained
            }

    def place(self, device: torch.device, dtype: torch.dtype) -> Self:
        """Move to `device`, and compute in `dtype`. Trained weights stay in float32."""
        for name, weight in self.named_parameters():
            if name in self.pretrained:
                weight.data = weight.data.to(dtype)
        for module in self.modules():
            if isinstance(module, PairModel | BiEncoder):
                module.dtype = dtype
        return self.to(device)

    def seen(self, spans: Sequence[Excerpt]) -> Sequence[Excerpt]:
        """The mentions with as much context as this model was trained to read."""
        return spans if self.config.context else [span.bare() for span in spans]

    def predict(self, spans: Sequence[Excerpt], pairs: np.ndarray) -> Outcome:
        """The probabilities and the label of each pair of indices into `spans`."""
        if self.members:
            found = [member.predict(spans, pairs) for member in self.members]
            return self.weights(found) if self.config.kind == "weighted" else ensemble.vote(found)
        scores = np.stack([self.score(stage, spans, pairs) for stage in self.stages])
        known = np.array([bool(span.context) for span in self.seen(spans)], bool)[pairs].all(1)
        rows = known.astype(int)
        outcome = decide(scores, self.config.setup, self.bias.cpu().numpy()[rows])
        return outcome.tempered(np.array(self.config.temperatures)[rows])

    @torch.no_grad()
    def score(self, stage: nn.Module, spans: Sequence[Excerpt], pairs: np.ndarray) -> np.ndarray:
        """One stage's raw scores. Shape (pairs, classes)."""
        if not len(pairs):
            return np.zeros((0, len(CLASSES)))
        spans, parts = self.seen(spans), []
        # A bi-encoder's own layers always run in float32, also inside the training loop.
        full = mixed_precision(self.bias.device, torch.float32)
        with full:
            reading = stage.read(spans) if isinstance(stage, BiEncoder) else None
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            if isinstance(stage, BiEncoder) and reading:
                with full:
                    parts.append(stage.compare(reading, some))
                continue
            used, ends = np.unique(some, return_inverse=True)
            with mixed_precision(self.bias.device, self.dtype):
                parts.append(stage([spans[index] for index in used], ends.reshape(-1, 2)))
        return torch.cat(parts).cpu().double().numpy()

    def state_dict(self, **options: Any) -> Any:
        state, prefix = super().state_dict(**options), options.get("prefix", "")
        for name in self.pretrained:
            state.pop(prefix + name, None)
        return state

    def load_state_dict(self, state: Mapping[str, Any]) -> Any:  # type: ignore[override]
        if state.keys() != self.state_dict().keys():
            raise RuntimeError("its weights do not fit its settings")
        return super().load_state_dict(state, strict=False)
