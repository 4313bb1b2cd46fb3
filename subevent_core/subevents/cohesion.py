"""Where a text changes its subject: the words on the two sides of a sentence end differ."""

from bisect import bisect_left

import numpy as np

from subevent_core.document import Document
from subevent_core.normalise.forms import forms
from subevent_core.syntax.language import word_frequencies

#: Words are compared by their first letters, up to this many words from a sentence end.
STEM, _REACH = 5, 300
#: A word that makes up more of a language than this says nothing of the subject.
_COMMON = 1e-4
#: A few words prove no change of subject, so this many more are counted, at the usual overlap.
_PRIOR_WORDS, _USUAL = 10, 0.15


def cohesion(document: Document) -> np.ndarray:
    """At the end of each sentence but the last, the share of telling words on both its sides."""
    frequencies = word_frequencies(document.language)
    words = [form.casefold() for form in forms(document.words)]
    places = [n for n, w in enumerate(words) if w.isalpha() and frequencies.get(w, 0) < _COMMON]
    stems = [words[n][:STEM] for n in places]
    shares = []
    for sentence in document.sentences()[1:]:
        low, cut, high = (bisect_left(places, sentence.start + n) for n in (-_REACH, 0, _REACH))
        before, after = set(stems[low:cut]), set(stems[cut:high])
        shared, most = len(before & after), min(len(before), len(after))
        shares.append((shared + _USUAL * _PRIOR_WORDS) / (most + _PRIOR_WORDS))
    return np.array(shares)
