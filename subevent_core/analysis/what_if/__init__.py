"""Ask what the model would predict for a pair with other settings, words or heads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.lens import Lens
from subevent_core.subevents.alignment import Alignment, WhatIf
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
    """

    preset: str = "default"
    settings: Mapping[str, Any] = field(default_factory=dict)
    keep: frozenset[int] = frozenset()
    drop: frozenset[int] = frozenset()
    heads: tuple[tuple[int, int | None], ...] = ()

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
    """The pair's alignment under `changes`, and the one before them if they change anything."""
    changes = changes or Changes()
    before = lens.explain(text, source, target, protocol=protocol)
    document = with_heads(before.document, changes.heads)
    settings = changes.applied_to(before.settings)
    what_if = WhatIf(settings, frozenset(changes.keep), frozenset(changes.drop))
    if what_if == WhatIf(before.settings) and document == before.document:
        return before, None
    return lens.explain(document, source, target, what_if=what_if, protocol=protocol), before
