"""The dates, numbers and names that tell one event from another of the same kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from subevent_core.document import Document
from subevent_core.mentions import calendar
from subevent_core.normalise.forms import forms as spelt

KINDS = ("year", "month", "day", "weekday", "hour", "ordinal", "number", "name")
#: The values of each kind that occurs. A name is its first letters, and the rest are numbers.
Particulars = dict[str, set[int | str]]

_STEM = 5
_HOUR = regex.compile(r"(\d\d?)[:.]\d\d(?!\d)")
_ORDINAL = regex.compile(r"(\d{1,3})(?:st|nd|rd|th|e|de|ste|\.?[oa]|'?[iıuü]?nc[iıuü].*|ویں)")
_NUMBER = regex.compile(r"(?<!\d)\d{1,9}(?!\d)")
_ROMAN = "I II III IV V VI VII VIII IX X".split()


def of_mentions(document: Document, events: Sequence[int]) -> list[tuple[Particulars, Particulars]]:
    """For each mention, its own particulars and those of its whole sentence.

    A word belongs to the nearest mention above it in the tree.

    Args:
        document: With its trees.
        events: The head word of each mention.
    """
    own: dict[int, Particulars] = {event: {} for event in events}
    sentences: dict[int, Particulars] = defaultdict(dict)
    for index, kind, value in _found(document):
        sentences[document.words[index].sentence].setdefault(kind, set()).add(value)
        owner: int | None = index
        while owner is not None and owner not in own:
            owner = document.words[owner].head
        if owner is not None and (owner != index or kind != "name"):
            own[owner].setdefault(kind, set()).add(value)
    return [(own[event], sentences[document.words[event].sentence]) for event in events]


def _found(document: Document) -> Iterator[tuple[int, str, int | str]]:
    """The word, kind and value of each particular."""
    plain = spelt(document.words)
    known = {form: calendar.meaning(form, document.language) for form in set(plain)}
    for span in document.sentences():
        forms = plain[span.start : span.stop]
        months = [n for n, form in enumerate(forms) if (known[form] or " ")[0] == "month"]
        for n, (index, form) in enumerate(zip(span, forms, strict=True)):
            dated = any(abs(n - month) <= 3 for month in months)
            if meaning := known[form]:
                yield index, *meaning
            elif hour := _HOUR.match(form):
                yield index, "hour", int(hour[1])
            elif ordinal := _ORDINAL.fullmatch(form):
                yield index, "day" if dated else "ordinal", int(ordinal[1])
            elif form in _ROMAN and n and forms[n - 1].istitle():
                yield index, "ordinal", _ROMAN.index(form) + 1
            elif numbers := [*map(int, _NUMBER.findall(form))]:
                yield from ((index, _kind(number, dated), number) for number in numbers)
            elif len(form) > 1 and form[0].isupper() and (n or _names(document, index)):
                yield index, "name", form.partition("'")[0][:_STEM].casefold()


def _kind(number: int, dated: bool) -> str:
    return "year" if 1000 <= number < 2100 else "day" if dated and number <= 31 else "number"


def _names(document: Document, index: int) -> bool:
    """Whether the first word of a sentence can be a name, since its capital does not tell."""
    return document.words[index].label.partition(":")[0] in ("nsubj", "nmod", "compound", "obl")
