"""Language detection, and how common a language's words are."""

import threading
from collections.abc import Mapping
from functools import cache

import py3langid
import wordfreq

from subevent_core.document import LANGUAGES
from subevent_core.errors import InputError
from subevent_core.normalise.prose import Prose

_SAMPLE = 2000
# A trained language wins a close call, as between Dutch and Afrikaans in a short text.
_PRIOR = 5.0
_loading = threading.Lock()


def preload() -> None:
    """Start to unpack the detector's model, which another core can do while an encoder loads."""
    threading.Thread(target=detect, args=("",)).start()


def detect(text: str) -> str:
    """The ISO 639 code of the language that `text` starts in."""
    sample = Prose(text).text.lstrip()[:_SAMPLE]
    if sum(map(str.isupper, sample)) > sum(map(str.islower, sample)):
        sample = sample.replace("İ", "i").lower()
    with _loading:  # The first call loads the model.
        ranking = py3langid.rank(" ".join(sample.split()))
    language, _ = max(
        ranking, key=lambda entry: (entry[1] + _PRIOR * (entry[0] in LANGUAGES), entry[0] == "en")
    )
    return str(language)


def code(language: str) -> str:
    """The code for a language as a user may give it: `nl`, `NL`, `nl-BE` or `Dutch`."""
    given = language.strip().lower()
    by_name = {name.lower(): code for code, name in LANGUAGES.items()}
    short = by_name.get(given) or given.replace("_", "-").partition("-")[0]
    if not (short.isascii() and short.isalpha() and len(short) in (2, 3)):
        raise InputError(
            f'language "{language}" is unknown. Use a code such as {", ".join(LANGUAGES)}.'
        )
    return short


@cache
def word_frequencies(language: str | None) -> Mapping[str, float]:
    """The share of running text that each word in lower case makes up. Empty if none is known."""
    known = language in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(language, "small") if language and known else {}
