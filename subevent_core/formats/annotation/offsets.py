"""Offsets as other programs count them, turned into code points."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import regex

from subevent_core.document import Span

#: A span, and the text that the file says it has, if the file says so.
Listed = tuple[int, int, str | None]

#: How wide a character is, given the next one.
_COUNTINGS: dict[str, Callable[[str, str], int]] = {
    "UTF-16 units": lambda this, _: 1 + (this > "\uffff"),
    "a CRLF as one character": lambda this, following: int(this + following != "\r\n"),
    "a line end as two characters": lambda this, following: (
        0 if this + following == "\r\n" else 1 + (this == "\n")
    ),
    "UTF-8 bytes": lambda this, _: len(this.encode(errors="replace")),
}
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}){_LETTER}")


def placed(text: str, spans: Sequence[Listed], *, marked: bool = False) -> tuple[list[Span], str]:
    """The spans in code points, and a remark if they were counted otherwise or cut words.

    Another way of counting is taken only if some span does not fit as it is, and all fit that way.

    Args:
        marked: The text's file starts with a byte-order mark, which the offsets may count.
    """
    given = [(start, end) for start, end, _ in spans]
    if all(_fits(text, *span) for span in spans):
        return given, ""
    countings = {"": lambda *_: 1} | _COUNTINGS
    for name, width in countings.items():
        for mark in ("", "\ufeff") if marked else ("",):
            widths = map(width, mark + text, (mark + text)[1:] + " ")
            counts = [*enumerate(accumulate(widths, initial=0), -len(mark))]
            places = {count: index for index, count in reversed(counts)}
            moved = [(places.get(a, -1), places.get(b, -1), listed) for a, b, listed in spans]
            if all(_fits(text, *span) for span in moved):
                counted = " and ".join(filter(None, [name, mark and "the byte-order mark"]))
                remark = f"the offsets count {counted}. They were converted to code points."
                return [(start, end) for start, end, _ in moved], remark
    cut = [text[a:b] for a, b, listed in spans if listed is None and not _fits(text, a, b, None)]
    if not cut:
        return given, ""
    return given, (
        f"the offsets of {len(cut):,} of {len(spans):,} mentions cut words, as in {cut[0][:40]!r}. "
        "They should count code points from 0, and end after the mention's last character."
    )


def _fits(text: str, start: int, end: int, listed: str | None) -> bool:
    if not 0 <= start < end <= len(text):
        return False
    found = text[start:end]
    if listed is not None:
        return found == listed or (found == found.strip() and found.split() == listed.split())
    return found == found.strip() and not any(_INSIDE_WORD.match(text, at) for at in (start, end))
