"""Where a text changes its subject: the words on the two sides of a sentence end differ."""

from bisect import bisect_left

import numpy as np

from subevent_core.document import Document
from subevent_core.normalise import normalise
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
    forms = {text: normalise(text).casefold() for text in {word.text for word in document.words}}
    telling = {
        text: form[:STEM]
        for text, form in forms.items()
        if form.isalpha() and frequencies.get(form, 0) < _COMMON
    }
    places = [n for n, word in enumerate(document.words) if word.text in telling]
    stems = [telling[document.words[n].text] for n in places]
    shares = []
    for sentence in document.sentences()[1:]:
        low, cut, high = (bisect_left(places, sentence.start + n) for n in (-_REACH, 0, _REACH))
        before, after = set(stems[low:cut]), set(stems[cut:high])
        shared, most = len(before & after), min(len(before), len(after))
        shares.append((shared + _USUAL * _PRIOR_WORDS) / (most + _PRIOR_WORDS))
    return np.array(shares)
