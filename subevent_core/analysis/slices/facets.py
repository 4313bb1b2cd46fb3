"""The properties by which pairs are sliced. Each gives every pair one of a few values."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from subevent_core.analysis import metrics
from subevent_core.analysis.run import Run, Scheme, remembered
from subevent_core.document import LANGUAGES
from subevent_core.scoring.f1 import ratio

TRUE_POSITIVE, TRUE_NEGATIVE = "True positive", "True negative"
FALSE_POSITIVE, FALSE_NEGATIVE = "False positive", "False negative"
TITLES = {
    "language": "Language",
    "topic": "Topic",
    "word_distance": "Word distance",
    "sentence_distance": "Sentence distance",
    "path_length": "Path length",
    "kept": "Share of words kept",
    "same_trigger": "Same trigger",
    "article": "Article in training",
    "confidence": "Confidence",
    "document": "Document",
    "outcome": "Outcome",
    "gold": "Gold",
    "predicted": "Predicted",
}
#: The facets that are known before a label is, and can so explain an error.
CAUSES = tuple(TITLES)[:8]
_COUNT_BINS = {
    "word_distance": (0, 6, 11, 21, 51, 101),
    "sentence_distance": (0, 1, 2, 3, 6, 11),
    "path_length": (0, 2, 3, 4, 6, 9),
}
_SHARE_BINS = {"kept": (0, 10, 15, 20, 30, 50, 90), "confidence": (0, 50, 70, 90, 99)}


@dataclass(frozen=True)
class Facet:
    """`codes` holds each pair's index into `values`, or -1 where it is unknown."""

    values: tuple[str, ...]
    codes: np.ndarray

    def matches(self, wanted: tuple[str, ...]) -> np.ndarray:
        """Whether each pair has one of these values."""
        return np.asarray(
            np.array([*(value in wanted for value in self.values), False])[self.codes]
        )


def outcome(scheme: Scheme, gold: str, predicted: str) -> str:
    """What kind of success or error a pair is."""
    labels = {gold, predicted}
    if gold == predicted:
        return TRUE_POSITIVE if gold in scheme.scored else TRUE_NEGATIVE
    if labels == set(scheme.directed or ()):
        return "Wrong direction"
    if scheme.none not in labels:
        return f"Confused with {scheme.same}" if scheme.same in labels else "Wrong label"
    if labels.isdisjoint(scheme.scored):
        return f"Missed {gold}" if predicted == scheme.none else f"Spurious {predicted}"
    return FALSE_POSITIVE if gold == scheme.none else FALSE_NEGATIVE


@remembered
def confidence(run: Run) -> np.ndarray:
    """The probability of each pair's predicted label, or NaN."""
    return np.asarray(run.probabilities[np.arange(len(run)), run["predicted"]])


@remembered
def facets(run: Run) -> dict[str, Facet]:
    """The facets that this run knows, in the order of `TITLES`."""
    labels = run.scheme.labels
    kinds, names = pd.factorize(
        np.array([outcome(run.scheme, g, p) for g in labels for p in labels])
    )
    documents, ids = pd.factorize(np.array(run.about.groups, dtype=object))
    triggers = pd.factorize(run.mentions["text"].str.casefold())[0]
    found = {
        "outcome": Facet(tuple(names.tolist()), kinds[metrics.cells(run)]),
        "gold": Facet(labels, run["gold"]),
        "predicted": Facet(labels, run["predicted"]),
        "same_trigger": Facet(("no", "yes"), 1 * (triggers[run["a"]] == triggers[run["b"]])),
        "kept": _shares(ratio(100.0 * run["kept"], run["candidates"]), _SHARE_BINS["kept"]),
        "confidence": _shares(100 * confidence(run), _SHARE_BINS["confidence"]),
    }
    if run.documents:
        found["document"] = Facet(tuple(ids), documents[run["group"]])
    found |= {name: _counts(run[name], edges) for name, edges in _COUNT_BINS.items()}
    for name in ("language", "topic", "article"):
        column = run.pairs[name].cat.set_categories(
            [value for value in run.pairs[name].cat.categories if value]
        )
        shown = LANGUAGES if name == "language" else {}
        values = tuple(shown.get(value, value) for value in column.cat.categories)
        found[name] = Facet(values, column.cat.codes.to_numpy(int))
    return {
        name: found[name] for name in TITLES if name in found and (found[name].codes >= 0).any()
    }


def _counts(values: np.ndarray, edges: tuple[int, ...]) -> Facet:
    names = [
        str(low) if high == low + 1 else f"{low} to {high - 1}" for low, high in pairwise(edges)
    ]
    return _binned(values, edges, [*names, f"{edges[-1]} or more"])


def _shares(values: np.ndarray, edges: tuple[int, ...]) -> Facet:
    names = [f"{low} to {high}%" for low, high in zip(edges, (*edges[1:], 100), strict=True)]
    return _binned(values, edges, names)


def _binned(values: np.ndarray, edges: tuple[int, ...], names: list[str]) -> Facet:
    """A bin holds its lower edge."""
    codes = np.searchsorted(edges, values, side="right") - 1
    return Facet(tuple(names), np.where(np.isnan(values), -1, codes).astype(np.int8))
