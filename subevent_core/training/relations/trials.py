"""Measured evidence to learn from: what a model's links lose when some words are hidden.

Hiding each word alone would cost a pass of the encoder for every word. So a text's words are dealt
into a few groups, and each group is hidden as one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from tqdm import tqdm

from subevent_core.document import SUBEVENT_LABELS, Document
from subevent_core.lens import Lens
from subevent_core.mentions.detector import is_wordlike
from subevent_core.mentions.spans import covered_words

_GROUPS = 8
#: The most links from one text, so that a few long ones do not make the sample.
_LINKS = 60


@dataclass(frozen=True)
class Trials:
    """The links of one text, each measured with each group of words hidden.

    Attributes:
        pairs: Mention indices. Shape (links, 2).
        hidden: Marks the words of each group. Shape (groups, words).
        lost: The points of probability that a link loses, from -1 to 1. It is NaN where the group
            holds a word of the link's own mentions. Shape (groups, links).
    """

    pairs: np.ndarray
    hidden: np.ndarray
    lost: np.ndarray


def measured(lens: Lens, documents: Sequence[Document], words: int) -> dict[Document, Trials]:
    """Trials on documents drawn at random, until these have so many `words`."""
    random, found = Random(0), {}
    with tqdm(desc="Hiding words", total=words, unit="word", leave=False, disable=None) as bar:
        for document in random.sample(documents, len(documents)):
            if words > 0 and (trials := _trials(lens, document, random)):
                found[document] = trials
                words -= len(document.words)
                bar.update(len(document.words))
    return found


def _trials(lens: Lens, document: Document, random: Random) -> Trials | None:
    scores = lens.scores(document)
    links = np.flatnonzero(scores.labels < len(SUBEVENT_LABELS)).tolist()
    if not links:
        return None
    links = sorted(random.sample(links, min(len(links), _LINKS)))
    pairs, labels = scores.pairs[links], scores.labels[links]
    group = [random.randrange(_GROUPS) if is_wordlike(w.text) else -1 for w in document.words]
    hidden = np.arange(_GROUPS)[:, None] == group
    left = lens.hiding(document, [np.flatnonzero(row).tolist() for row in hidden], pairs)
    lost = scores.probabilities[links, labels] - left[:, range(len(links)), labels]
    touched = np.stack([hidden[:, span].any(1) for span in covered_words(document)], axis=1)
    return Trials(pairs, hidden, np.where(touched[:, pairs].any(2), np.nan, lost))
