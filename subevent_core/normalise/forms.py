"""The spelling in which an encoder reads each word of a text."""

from collections.abc import Callable, Sequence
from itertools import groupby, islice, product
from math import log

import regex

from subevent_core.document import Word
from subevent_core.normalise import normalise

#: Of a longer word, such as a web address or a key, only this many characters are read.
MAX_CHARACTERS = 100
#: Gives the ids of each string's word pieces.
Pieces = Callable[[list[str]], Sequence[Sequence[int]]]

#: A capital has to be clearly more common, since headlines give one to every word.
_CAPITAL = 1.1
_BROKEN = regex.compile(r"(?<=\w-)\s+")
_REPEATED_STOPS = regex.compile(r"([\u06d4\u061f])[\u06d4\u061f ]+")
_ONLY_URDU = regex.compile(r"[\u06d2\u0679\u0688\u0691\u06ba]")
_URDU_LETTERS = str.maketrans("\u064a\u0649\u0643\u0629", "\u06cc\u06cc\u06a9\u06c3")
_ARABIC_HEH = "\u0647"
_URDU_HEHS = "\u06c1\u06be"
_TURKISH_LOWER = str.maketrans("Iİ", "ıi")


def forms(words: Sequence[Word], pieces: Pieces | None = None) -> list[str]:
    """Each word as clean text would spell it.

    Beyond `normalise`, this gives sentences in capitals their ordinary case, and Urdu that was
    typed on an Arabic keyboard its own letters. Of several possible spellings it takes the one that
    the text has elsewhere, or else the one that an encoder's `pieces` show to be most common.
    """
    plain = {text: normalise(text)[:MAX_CHARACTERS] for text in {word.text for word in words}}
    urdu = any(map(_ONLY_URDU.search, plain.values()))
    sentences = [[word.text for word in run] for _, run in groupby(words, lambda w: w.sentence)]
    throughout = _in_capitals([plain[word.text] for word in words], at_least=2)

    options: list[tuple[str, ...]] = []
    capitalised, elsewhere = set(), set()
    for sentence in sentences:
        capitals = _in_capitals([plain[text] for text in sentence], at_least=1 if throughout else 3)
        first = next((n for n, text in enumerate(sentence) if plain[text][:1].isalnum()), 0)
        for n, text in enumerate(sentence):
            spellings = _spellings(text, plain[text], capitals=capitals, urdu=urdu)
            if capitals and n == first:
                capitalised.add(len(options))
            elif len(spellings) == 1 and n != first:
                elsewhere.add(spellings[0])
            options.append(spellings)

    doubtful = list({form for spellings in options if len(spellings) > 1 for form in spellings})
    rarity = dict.fromkeys(doubtful, 0.0)
    if pieces and doubtful:
        # A vocabulary lists common pieces first, so by Zipf's law this is about -log probability.
        rarities = (sum(log(10 * (id + 10)) for id in ids) for ids in pieces(doubtful))
        for form, value in zip(doubtful, rarities, strict=True):
            rarity[form] = value if form == form.lower() else value * _CAPITAL
    chosen = [
        min(spellings, key=lambda form: (form not in elsewhere, rarity.get(form, 0)))
        for spellings in options
    ]
    for index in capitalised:
        chosen[index] = plain[words[index].text][:1] + chosen[index][1:]
    return chosen


def _in_capitals(words: list[str], *, at_least: int) -> bool:
    upper = [word.isupper() for word in words if len(word) > 1 and word[0].isalpha()]
    return sum(upper) >= max(at_least, 0.8 * len(upper))


def _spellings(text: str, form: str, *, capitals: bool, urdu: bool) -> tuple[str, ...]:
    """The ways in which a word may be meant, the likeliest first."""
    if form.isascii() and form.isalnum() and not capitals and text == form:
        return (form,)
    found = [_REPEATED_STOPS.sub(r"\1", form)]
    if _BROKEN.search(text):
        hyphenated = normalise(_BROKEN.sub("", text))[:MAX_CHARACTERS]
        found = [hyphenated] if "-" in form else [form, hyphenated]
    if urdu:
        letters = found[0].translate(_URDU_LETTERS)
        choices = (_URDU_HEHS if letter == _ARABIC_HEH else letter for letter in letters)
        found = ["".join(spelling) for spelling in islice(product(*choices), 8)]
    if capitals and form.isupper():
        found = [spelling for each in found for spelling in _cases(each)]
    return tuple(dict.fromkeys(found))


def _cases(word: str) -> list[str]:
    found = []
    for lower in (word.replace("İ", "i").lower(), word.translate(_TURKISH_LOWER).lower()):
        found += [lower, word[0] + lower[1:]]
    stem, apostrophe, _ = word.partition("'")
    return [*found, stem + found[0][len(stem) :] if apostrophe else word]
