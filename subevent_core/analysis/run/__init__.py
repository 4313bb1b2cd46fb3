"""A run: one system's predictions beside the gold labels, as a table with one row a pair."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from subevent_core.document import (
    CHILD_PARENT,
    COREF,
    LABELS,
    NOREL,
    PARENT_CHILD,
    SUBEVENT_LABELS,
    Document,
    Relation,
)
from subevent_core.scoring.f1 import Score
from subevent_core.scoring.protocols import pair_weight

F = TypeVar("F", bound=Callable[..., Any])
MAX_PAIRS = 5_000_000
#: What is known of a pair where the run has it, and NaN where not.
MEASURES = ("word_distance", "sentence_distance", "path_length", "candidates", "kept")
#: Text columns of `Run.pairs`, empty where unknown. `article` is "seen" or "unseen" in training.
CATEGORIES = ("language", "topic", "article")


class Scheme(Struct, frozen=True):
    """A set of pair labels.

    Attributes:
        scored: The labels that micro and macro scores cover.
        none: The label of an unrelated pair.
        directed: The labels for "the first holds the second" and for the reverse.
        same: The label for two mentions of one event.
    """

    labels: tuple[str, ...]
    scored: tuple[str, ...]
    none: str
    directed: tuple[str, str] | None = None
    same: str | None = None

    def marks(self, labels: tuple[str, ...]) -> np.ndarray:
        """Whether each label of the scheme is one of these."""
        return np.isin(self.labels, labels)


SUBEVENTS = Scheme(LABELS, SUBEVENT_LABELS, NOREL, (PARENT_CHILD, CHILD_PARENT), COREF)


class Unmatched(Struct, frozen=True):
    """A prediction that matches no gold pair. If `scored`, it counts as a false positive."""

    document: str
    source: str
    target: str
    label: str
    reason: str
    scored: bool = False


class About(Struct, frozen=True, kw_only=True):
    """Where a run came from.

    Attributes:
        gold: What it was scored on, in words.
        system: The model or the file of predictions.
        groups: The name of each unit that the bootstrap resamples, such as a document.
        corpora: For each document, the named corpus that it is from, if any.
        point: The operating point of `predicted`, for a model's run.
        published: The corpus's published protocol, if it has one.
        triggers: Scores of detected mentions, by language.
    """

    scheme: Scheme
    gold: str
    system: str
    groups: tuple[str, ...]
    corpora: tuple[str | None, ...] = ()
    point: str | None = None
    published: str | None = None
    model_labelled: bool = False
    triggers: dict[str, Score] = {}
    unmatched: tuple[Unmatched, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Run:
    """Never changed once built, so a row number names a pair for good.

    Attributes:
        pairs: `group`; `a` and `b`, rows of `mentions`; `gold` and `predicted`, indices into the
            labels; `weight`; `rows`, how often the gold lists the pair; `MEASURES`; `CATEGORIES`;
            and `p0`, `p1`, ..., each label's probability or NaN. With a published protocol,
            `published_weight`, `published_predicted` and `published_p0`, ... hold its own.
        mentions: `id`, `text`, `context`, `offset` in the context (-1 if not found there),
            `start` in the document, and `in_gold`.
        documents: One for each group, without relations. Empty for a run from a table.
    """

    about: About
    pairs: pd.DataFrame
    mentions: pd.DataFrame
    documents: tuple[Document, ...] = ()
    memory: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, column: str) -> np.ndarray:
        return np.asarray(self.pairs[column])

    @property
    def scheme(self) -> Scheme:
        return self.about.scheme

    def described(self) -> str:
        """What was scored on what, in one line."""
        about, unit = self.about, "documents" if self.documents else "groups"
        labelled = " The gold is model-labelled." if about.model_labelled else ""
        size = f"{len(about.groups):,} {unit}, {len(self):,} pairs"
        return f"{about.system} on {about.gold}: {size}.{labelled}"

    @property
    def probabilities(self) -> np.ndarray:
        """Shape (pairs, labels)."""
        return np.stack([self[f"p{index}"] for index in range(len(self.scheme.labels))], axis=1)


def remembered(function: F) -> F:
    """Keep the results of a function of a run, and of hashable arguments, with that run."""

    @wraps(function)
    def recall(run: Run, *arguments: Hashable) -> Any:
        if (key := (function, arguments)) not in run.memory:
            run.memory[key] = function(run, *arguments)
        return run.memory[key]

    return cast(F, recall)


@remembered
def published(run: Run) -> Run:
    """The same rows, with the weights and predictions of the corpus's published protocol."""
    own = {c.removeprefix("published_"): run[c] for c in run.pairs if c.startswith("published_")}
    point = run.about.published if "predicted" in own else run.about.point
    about = structs.replace(run.about, published=None, point=point)
    return replace(run, about=about, pairs=run.pairs.assign(**own))


def protocols(run: Run) -> dict[str, Run]:
    """The run under each way of scoring that applies to it."""
    return {"All pairs": run} | ({"Published": published(run)} if run.about.published else {})


def corrected(run: Run, labels: Mapping[int, str]) -> Run:
    """The run with new gold labels for these rows."""
    pairs = run.pairs.copy(deep=False)
    rows = list(labels)
    pairs.loc[rows, "gold"] = np.array([run.scheme.labels.index(labels[r]) for r in rows], np.int8)
    pairs.loc[rows, "rows"] = listed = run["rows"][rows].clip(1)
    if protocol := run.about.published:
        relations = (Relation("", "", labels[r], rows=n) for r, n in zip(rows, listed, strict=True))
        pairs.loc[rows, "published_weight"] = [float(pair_weight(r, protocol)) for r in relations]
    return replace(run, pairs=pairs)
