"""Which pairs of mentions are worth scoring, so that their number grows with the collection's."""

from collections.abc import Sequence

import numpy as np

#: An article is compared with this many others, and a mention with this many in each of those.
ARTICLES, MENTIONS = 8, 3
_ROWS_AT_ONCE = 512


def neighbours(chances: np.ndarray) -> np.ndarray:
    """Which articles are compared: each with its likeliest. Shapes (articles, articles)."""
    itself = np.eye(len(chances), dtype=bool)
    chosen = np.zeros_like(itself)
    np.put_along_axis(chosen, _highest(np.where(itself, -1, chances), ARTICLES), True, axis=1)
    return np.asarray((chosen | chosen.T) & ~itself)


def candidates(
    vectors: np.ndarray, events: np.ndarray, articles: Sequence[np.ndarray], compared: np.ndarray
) -> np.ndarray:
    """For each two events that are near, their nearest two mentions. Shape (pairs, 2).

    Args:
        vectors: The higher the product of two, the nearer those mentions. Shape (mentions, width).
        events: The event of each mention.
        articles: The mentions of each article.
        compared: See `neighbours`.
    """
    found, nearness = [np.zeros((0, 2), int)], [np.zeros(0)]
    for a, b in np.argwhere(compared):
        own, pool = articles[a], articles[b]
        for start in range(0, len(own) if len(pool) else 0, _ROWS_AT_ONCE):
            rows = own[start : start + _ROWS_AT_ONCE]
            products = vectors[rows] @ vectors[pool].T
            chosen = _highest(products, MENTIONS)
            found.append(np.column_stack([rows.repeat(chosen.shape[1]), pool[chosen].ravel()]))
            nearness.append(np.take_along_axis(products, chosen, axis=1).ravel())
    pairs = np.sort(np.concatenate(found), axis=1)[np.argsort(-np.concatenate(nearness))]
    return np.asarray(pairs[np.unique(events[pairs] @ [len(events), 1], return_index=True)[1]])


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, values.shape[-1])
    return np.argpartition(-values, count - 1)[..., :count]
