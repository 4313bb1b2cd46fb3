"""Build a run from any table of labelled pairs."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from subevent_core import limits
from subevent_core.analysis.run import CATEGORIES, MAX_PAIRS, MEASURES, About, Run, Scheme
from subevent_core.errors import InputError

_NEEDED = ("mention_a", "mention_b", "gold", "predicted")


def run_from_table(
    table: pd.DataFrame | Iterable[Mapping[str, Any]],
    scheme: Scheme,
    *,
    probabilities: np.ndarray | None = None,
    gold: str = "a table of pairs",
    system: str = "predictions",
    model_labelled: bool = False,
) -> Run:
    """A run over any set of labels. `Store().save(run, name)` puts it on the pages.

    Args:
        table: The columns `mention_a`, `mention_b`, `gold` and `predicted`. Optionally
            `context_a` and `context_b`; `offset_a` and `offset_b`, where each mention starts in
            its context; `group`, the unit that the bootstrap resamples (by default the row);
            `topic`, `language`, `word_distance` and `sentence_distance`.
        probabilities: In the order of `scheme.labels`. Shape (pairs, labels).
        gold: The name of the data, for headings.
        system: The name of what made the predictions.
    """
    table = pd.DataFrame(table).reset_index(drop=True)
    if missing := [column for column in _NEEDED if column not in table]:
        raise InputError(f"{gold}: no column {', '.join(missing)}. Give {', '.join(_NEEDED)}.")
    if table.empty:
        raise InputError(f"{gold}: there are no pairs. Give at least one.")
    limits.check(gold, len(table), MAX_PAIRS, "pairs")
    shape = len(table), len(scheme.labels)
    given = np.full(shape, np.nan) if probabilities is None else np.asarray(probabilities)
    if given.shape != shape or (given < 0).any() or (given > 1).any():
        raise InputError(f"{system}: probabilities must lie from 0 to 1, in the shape {shape}.")
    mentions, ends = _mentions(table)
    names = _text(table, "group") if "group" in table else (table.index + 1).map("row {}".format)
    group, groups = pd.factorize(names)
    pairs = pd.DataFrame(
        {"group": group, "a": ends[0], "b": ends[1], "weight": 1.0, "rows": 1}
        | {column: _codes(table[column], scheme, gold) for column in ("gold", "predicted")}
        | {column: table.get(column, np.nan) for column in MEASURES}
        | {column: _text(table, column).astype("category") for column in CATEGORIES}
        | {f"p{index}": column for index, column in enumerate(given.T.astype(np.float32))}
    ).astype(dict.fromkeys(MEASURES, np.float32))
    about = About(
        scheme=scheme, gold=gold, system=system, groups=tuple(groups), model_labelled=model_labelled
    )
    return Run(about, pairs, mentions)


def _text(table: pd.DataFrame, column: str) -> pd.Series:
    values = table[column] if column in table else pd.Series("", table.index)
    return values.astype(str).fillna("")


def _codes(labels: pd.Series, scheme: Scheme, name: str) -> np.ndarray:
    codes = pd.Index(scheme.labels).get_indexer(labels)
    for row in np.flatnonzero(codes < 0):
        raise InputError(
            f'{name}, row {row + 1}: {labels.name} label "{labels[row]}" is unknown. '
            f"Use {', '.join(scheme.labels)}."
        )
    return np.asarray(codes, np.int8)


def _mentions(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct mentions, and each pair's two rows among them. Shape (2, pairs)."""
    number: dict[tuple[str, str, int], int] = {}
    ends = []
    for side in "ab":
        texts, contexts = _text(table, f"mention_{side}"), _text(table, f"context_{side}")
        offsets = table.get(f"offset_{side}", pd.Series(-1, table.index)).fillna(-1).astype(int)
        for text, context, offset in zip(*map(list, (texts, contexts, offsets)), strict=True):
            context = context or text
            if offset < 0 or not context.startswith(text, offset):
                offset = context.find(text)
            ends.append(number.setdefault((text, context, offset), len(number)))
    mentions = pd.DataFrame(list(number), columns=["text", "context", "offset"])
    return mentions.assign(id="", start=-1, in_gold=True), np.reshape(ends, (2, -1))
