"""Ask what the model would predict for a pair with other settings, words or heads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np

from subevent_core.document import LABELS, NOREL, Document, mirrored
from subevent_core.errors import InputError
from subevent_core.lens import Lens
from subevent_core.subevents.alignment import SOLVERS, Alignment, WhatIf
from subevent_core.subevents.decoding import decode
from subevent_core.subevents.scoring import PairScores
from subevent_core.subevents.settings import PRESETS, Pruning
from subevent_core.syntax.correction import with_heads


def differences(settings: Pruning, other: Pruning) -> dict[str, Any]:
    """The fields in which `settings` differs from `other`."""
    fields = msgspec.structs.asdict(settings)
    return {name: value for name, value in fields.items() if value != getattr(other, name)}


@dataclass(frozen=True)
class Changes:
    """What a user has changed. Words are indices into the document's words.

    Attributes:
        preset: A name in `PRESETS`. It changes only the settings that define it, so `default`
            leaves the model as it was trained.
        settings: Fields of `Pruning`, applied after the preset.
        keep: Words forced into the graph.
        drop: Words forced out.
        heads: Each a word and its new head, or None to make it the root. Applied in order.
        hide: Words hidden from the encoder.
        solver: One of `SOLVERS`.
    """

    preset: str = "default"
    settings: Mapping[str, Any] = field(default_factory=dict)
    keep: frozenset[int] = frozenset()
    drop: frozenset[int] = frozenset()
    heads: tuple[tuple[int, int | None], ...] = ()
    hide: frozenset[int] = frozenset()
    solver: str = SOLVERS[0]

    def applied_to(self, trained: Pruning) -> Pruning:
        """The settings of a model with these changes, checked."""
        if self.preset not in PRESETS:
            raise InputError(f'preset "{self.preset}" is unknown. Use {", ".join(PRESETS)}.')
        fields = msgspec.structs.asdict(trained)
        preset = differences(PRESETS[self.preset], PRESETS["default"])
        try:
            return msgspec.convert({**fields, **preset, **self.settings}, Pruning, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"settings: {error}. The settings are {', '.join(fields)}.") from error

    def without_words(self) -> "Changes":
        """The changes that can be made to any text."""
        return Changes(self.preset, self.settings, solver=self.solver)

    def forcing(self, word: int, inside: bool | None) -> "Changes":
        """With `word` forced in or out, or for None left to the model."""
        return replace(
            self,
            keep=self.keep | {word} if inside else self.keep - {word},
            drop=self.drop | {word} if inside is False else self.drop - {word},
        )


def ask(
    lens: Lens,
    text: str | Document,
    source: str,
    target: str,
    changes: Changes | None = None,
    *,
    protocol: str = "all-pairs",
) -> tuple[Alignment, Alignment | None]:
    """The pair's alignment under `changes`, and the one before them if they change anything.

    The label is decoded with the document's other pairs, which keep their probabilities.
    """
    changes = changes or Changes()
    before = lens.explain(text, source, target, protocol=protocol)
    document = with_heads(before.document, changes.heads)
    settings = changes.applied_to(before.settings)
    keep, drop, hide = map(frozenset, (changes.keep, changes.drop, changes.hide))
    what_if = WhatIf(settings, keep, drop, hide, changes.solver)
    if what_if == WhatIf(before.settings) and document == before.document:
        return before, None
    after = lens.explain(document, source, target, what_if=what_if, protocol=protocol)
    label = _among(after, lens.scores(text, protocol=protocol)) if before.scored else NOREL
    return replace(after, label=label, scored=before.scored), before


def _among(alignment: Alignment, scores: PairScores) -> str:
    """The pair's label when its probabilities take the place of those in `scores`."""
    pair = [scores.document.mentions.index(m) for m in (alignment.source, alignment.target)]
    labels = [label if pair[0] < pair[1] else mirrored(label) for label in LABELS]
    row, probabilities = np.all(scores.pairs == sorted(pair), axis=1), scores.probabilities.copy()
    probabilities[row] = [alignment.probabilities[label] for label in labels]
    return labels[int(decode(scores.pairs, probabilities, alignment.point)[row][0])]
