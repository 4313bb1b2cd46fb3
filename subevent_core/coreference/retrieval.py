"""Which pairs of mentions are worth scoring, so that their number grows with the collection's."""

from collections.abc import Sequence

import numpy as np

#: A mention is compared with this many mentions, from its article and this many nearest articles.
MENTIONS, ARTICLES = 32, 12
_ROWS_AT_ONCE = 512


def candidates(
    mentions: np.ndarray, sentences: np.ndarray, articles: Sequence[str], threshold: float
) -> np.ndarray:
    """Pairs of indices, the lower first. Shape (at most MENTIONS times the mentions, 2).

    Nearness is the sum of the cosines between two mentions, their sentences and their articles.

    Args:
        mentions: An embedding of each mention. Shape (mentions, width).
        sentences: An embedding of each mention's sentence.
        articles: The name of each mention's article.
        threshold: Articles with a lower cosine are about different things, and are not compared.
    """
    owner = np.unique(articles, return_inverse=True)[1]
    members = np.split(owner.argsort(kind="stable"), np.bincount(owner).cumsum()[:-1])
    topics = _unit(np.stack([sentences[own].mean(0) for own in members]))
    vectors = np.hstack([_unit(mentions), _unit(sentences), topics[owner]])
    found = []
    for number, own in enumerate(members):
        cosines = topics @ topics[number]
        near = {number, *(n for n in _highest(cosines, ARTICLES + 1) if cosines[n] >= threshold)}
        pool = np.concatenate([members[other] for other in sorted(near)])
        for rows in np.split(own, range(_ROWS_AT_ONCE, len(own), _ROWS_AT_ONCE)):
            nearness = np.where(rows[:, None] == pool, -np.inf, vectors[rows] @ vectors[pool].T)
            chosen = pool[_highest(nearness, MENTIONS)]
            found.append(np.column_stack([rows.repeat(chosen.shape[1]), chosen.ravel()]))
    pairs = np.unique(np.sort(np.concatenate(found), axis=1), axis=0)
    return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]])


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, values.shape[-1])
    return np.argpartition(-values, count - 1)[..., :count]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))
