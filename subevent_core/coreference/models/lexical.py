"""How alike two mentions look: the paper's cosine, Dice and edit-distance features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log1p, sqrt

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from subevent_core.coreference.data import Excerpt
from subevent_core.normalise import normalise

_FUNCTION_WORDS = frozenset(
    """de het een en of van in op aan bij met voor na naar uit door over om te tot tegen onder
    tussen tijdens als dat die dit deze er zich hij zij ze we hun haar zijn hem is was waren wordt
    worden werd werden heeft hebben had hadden ook al nog niet the a an of to at on and by for
    with""".split()
)
SIMILARITIES, PLACES = 8, 5


@dataclass(frozen=True, slots=True)
class Form:
    """A text as it is compared.

    Attributes:
        content: Its words less function words, or all of them if none would be left.
        action: The longest of those, which stands in for the trigger of a clause.
    """

    text: str
    content: frozenset[str]
    trigrams: frozenset[str]
    action: str
    length: int


@lru_cache(100_000)
def form(text: str) -> Form:
    """The words of `text`, without case and punctuation."""
    words = regex.findall(r"\w+", normalise(text).casefold())
    content = [word for word in words if word not in _FUNCTION_WORDS] or words
    trigrams = frozenset(f" {word} "[i : i + 3] for word in content for i in range(len(word)))
    action = max(content, key=len, default="")
    return Form(" ".join(words), frozenset(content), trigrams, action, len(words))


def similarities(texts: Sequence[str], pairs: np.ndarray) -> np.ndarray:
    """Of spans, then of actions: cosine, Dice and edit similarity; then two of containment.

    Shape (pairs, SIMILARITIES). The first is 0 exactly when no content word is shared.
    """
    forms = [form(text) for text in texts]
    actions = [form(found.action) for found in forms]
    rows = [
        (
            _cosine(forms[a].content, forms[b].content),
            _dice(forms[a].trigrams, forms[b].trigrams),
            Levenshtein.normalized_similarity(forms[a].text, forms[b].text),
            _cosine(actions[a].trigrams, actions[b].trigrams),
            _dice(actions[a].trigrams, actions[b].trigrams),
            Levenshtein.normalized_similarity(actions[a].text, actions[b].text),
            _overlap(forms[a].trigrams, forms[b].trigrams),
            _overlap(forms[a].content, forms[b].content),
        )
        for a, b in pairs.tolist()
    ]
    return np.array(rows, np.float32).reshape(-1, SIMILARITIES)


def lengths(spans: Sequence[Excerpt]) -> np.ndarray:
    """Each mention's number of words, on a log scale."""
    return np.log([2 + form(span.text).length for span in spans])


def places(spans: Sequence[Excerpt], pairs: np.ndarray) -> np.ndarray:
    """Discourse features: another article, the same, the same sentence, distance, shared words.

    Shape (pairs, PLACES). What is unknown is 0.
    """
    rows = []
    for first, second in pairs.tolist():
        a, b = spans[first], spans[second]
        known = bool(a.article and b.article)
        together = known and a.article == b.article
        rows.append(
            (
                known and not together,
                together,
                bool(a.context) and a.context == b.context and (together or not known),
                log1p(abs(a.sentence - b.sentence)) / 2 if together else 0,
                _cosine(form(a.context).content, form(b.context).content),
            )
        )
    return np.array(rows, np.float32).reshape(-1, PLACES)


def _cosine(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / (sqrt(len(a) * len(b)) or 1)


def _dice(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)


def _overlap(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / (min(len(a), len(b)) or 1)
