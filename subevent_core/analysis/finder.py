"""Find the slices on which a run does worst."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from subevent_core.analysis.run import Run
from subevent_core.analysis.slices import Slice, link_counts, linked
from subevent_core.analysis.slices.facets import CAUSES, facets
from subevent_core.scoring.f1 import f1

MIN_LINKS = 20
MIN_DOCUMENTS = 3
_Z = 1.96


@dataclass(frozen=True)
class Finding:
    """A weak slice.

    Attributes:
        ceiling: The upper end of a 95% Wilson interval for its F1, by which findings are ranked.
        links: The pairs that are a link in the gold or the predictions.
    """

    slice: Slice
    f1: float
    ceiling: float
    links: int
    documents: int


def worst_slices(
    run: Run, rows: np.ndarray, *, min_links: int = MIN_LINKS, count: int = 8
) -> list[Finding]:
    """Slices by one facet or two whose F1 is clearly below that of all of `rows`, worst first.

    A slice needs `min_links` links from `MIN_DOCUMENTS` documents. Its ceiling must lie under
    the F1 of the whole and, for two facets, under the F1 of each of them alone.
    """
    rows = rows[linked(run)[rows]]
    known = {name: facets(run)[name] for name in CAUSES if name in facets(run)}
    # Code 0 is for pairs whose value is unknown.
    codes = {name: facet.codes[rows].astype(int) + 1 for name, facet in known.items()}
    correct, predicted, gold = link_counts(run)[:, rows] * run["weight"][rows]
    whole = f1(correct.sum(), (predicted + gold).sum())
    alone, candidates = {}, []
    for names in [*combinations(known, 1), *combinations(known, 2)]:
        shape = tuple(len(known[name].values) + 1 for name in names)
        cells = np.ravel_multi_index([codes[name] for name in names], shape)
        links, right, total = (
            np.bincount(cells, weights, int(np.prod(shape))).reshape(shape)
            for weights in (None, correct, predicted + gold)
        )
        scores, bar = f1(right, total), whole
        if len(names) == 1:
            alone[names[0]] = scores
        else:
            bar = np.minimum(whole, np.minimum.outer(alone[names[0]], alone[names[1]]))
        ceiling = _ceiling(scores, links)
        for place in map(tuple, np.argwhere((links >= min_links) & (ceiling < bar))):
            if all(place):
                candidates.append((ceiling[place], scores[place], links[place], names, place))
    findings: list[Finding] = []
    groups = run["group"][rows]
    for top, score, size, names, place in sorted(candidates):
        chosen = dict(zip(names, place, strict=True))
        inside = np.all([codes[name] == code for name, code in chosen.items()], axis=0)
        if (documents := len(np.unique(groups[inside]))) >= MIN_DOCUMENTS:
            part = Slice({name: (known[name].values[code - 1],) for name, code in chosen.items()})
            findings.append(Finding(part, float(score), float(top), int(size), documents))
        if len(findings) == count:
            break
    return findings


def _ceiling(scores: np.ndarray, links: np.ndarray) -> np.ndarray:
    """F1 is 2J / (1 + J), where J is a proportion: the correct share of the links."""
    share, n = scores / (200 - scores), links.clip(1)
    spread = _Z * np.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    upper = (share + _Z**2 / (2 * n) + spread) / (1 + _Z**2 / n)
    return np.asarray(200 * upper / (1 + upper))
