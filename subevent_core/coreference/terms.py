"""Words as stems, weighed by how rare they are in their language.

The weights come from word lists and not from the articles at hand, so how alike two texts are
never depends on what else is in a collection.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import log10

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from subevent_core.syntax.language import word_frequencies

#: A weight for each stem.
Terms = Mapping[str, float]

_STEM = 5
#: The word lists end at one in a million. A word as common as `_COMMON` weighs nothing.
_RARE, _COMMON = 1e-6, 2e-3


@lru_cache(200_000)
def stem(word: str) -> str:
    """The first letters of a word, without case and accents."""
    letters = unicodedata.normalize("NFKD", word.casefold().partition("'")[0])
    return "".join(filter(str.isalnum, letters))[:_STEM]


def rarity(word: str, language: str | None) -> float:
    """From 0 for the commonest words and punctuation to 1 for rare ones."""
    if not stem(word):
        return 0.0
    if word[0].isdigit():
        return min(len(word), 4) / 5
    frequency = word_frequencies(language).get(word.casefold(), _RARE)
    return max(log10(_COMMON / frequency) / log10(_COMMON / _RARE), 0.0)


def weighed(words: Sequence[str], language: str | None) -> Terms:
    """The stems of some words, each once."""
    return {stem(word): weight for word in words if (weight := rarity(word, language))}


def table(texts: Sequence[Terms]) -> csr_array:
    """A row for each text and a column for each stem."""
    return csr_array(DictVectorizer().fit_transform([{"": 0.0, **terms} for terms in texts]))


def unit(texts: Sequence[Terms]) -> csr_array:
    """`table`, with rows whose products are cosines."""
    return csr_array(normalize(table(texts)))


def cosines(texts: Sequence[Terms]) -> np.ndarray:
    """Shape (texts, texts)."""
    rows = unit(texts)
    return np.asarray((rows @ rows.T).toarray())
