"""Running text with highlights, as HTML that is escaped and needs no style sheet."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from babel import Locale

from subevent_core.figures.palette import Style

_SAMPLE = 2000


@dataclass(frozen=True)
class Highlight:
    """A stretch of text, in code points.

    Attributes:
        style: None leaves it looking like the text around it.
        id: Makes it clickable in `ui.show_html`, which reports this.
        title: Its tooltip, as plain text.
        css: More declarations, such as `opacity:.5`.
        chosen: `ui.show_html` scrolls to it.
    """

    start: int
    end: int
    style: Style | None = None
    id: str | None = None
    title: str = ""
    css: str = ""
    chosen: bool = False


def running_text(
    text: str, spans: Iterable[Highlight], start: int = 0, end: int | None = None
) -> str:
    """`text[start:end]` as typed, with its spans. Where spans overlap, the shorter shows.

    Of two that are equally long, the later in `spans` shows.
    """
    end = len(text) if end is None else end
    inside = [span for span in spans if span.start < end and span.end > start]
    cuts = sorted({start, end, *(n for s in inside for n in (s.start, s.end) if start < n < end)})
    owners: list[Highlight | None] = [None] * (len(cuts) - 1)
    for span in sorted(inside, key=lambda span: span.start - span.end):
        for index in range(bisect_left(cuts, span.start), bisect_left(cuts, min(span.end, end))):
            owners[index] = span
    pieces = (_piece(text[a:b], span) for (a, b), span in zip(pairwise(cuts), owners, strict=True))
    way = direction(text[start:end])
    size = "font-size:1.15em;line-height:2.2" if way == "rtl" else "line-height:1.85"
    return (
        f'<div class="lens-text" dir="{way}" style="white-space:pre-wrap;overflow-wrap:anywhere;'
        f'text-align:start;{size}">{"".join(pieces)}</div>'
    )


def legend(styles: Iterable[Style]) -> str:
    """Each style's meaning, drawn as running text draws that style."""
    keys = "".join(f'<span style="{_css(s)}">{s.mark} {escape(s.meaning)}</span>' for s in styles)
    return f'<div style="display:flex;flex-wrap:wrap;gap:.3em .7em;font-size:.85em">{keys}</div>'


def direction(text: str) -> str:
    """`rtl` if most of the text's first letters are of a right-to-left script, else `ltr`."""
    kinds = [unicodedata.bidirectional(character) for character in text[:_SAMPLE]]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"


def language_name(code: str) -> str:
    """A language's name in English, or its code if that is unknown."""
    return str(Locale("en").languages.get(code, code))


def shortened(text: str, length: int = 40) -> str:
    """`text` on one line, ending in an ellipsis if it had to be cut to `length`."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}…"


def isolated(text: str) -> str:
    """`text` for use inside a plain-text label, so that right-to-left words keep their place."""
    return f"\u2068{text}\u2069" if direction(text) == "rtl" else text


def _piece(text: str, span: Highlight | None) -> str:
    if span is None:
        return escape(text)
    tag, css = ("mark", _css(span.style) + span.css) if span.style else ("span", span.css)
    given = {"data-id": span.id, "title": span.title, "style": css, "class": "chosen" * span.chosen}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in given.items() if value)
    return f"<{tag}{attributes}>{escape(text)}</{tag}>"


def _css(style: Style) -> str:
    width = 4 if style.line == "double" else 2
    return (
        f"color:inherit;background:{style.tint(0.2)};padding:.08em .18em;border-radius:3px 3px 0 0;"
        f"border-bottom:{width}px {style.line} {style.colour};"
    )
