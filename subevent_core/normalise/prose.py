"""The prose of a copied text, without its markup, list marks and citation marks."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import regex

from subevent_core.document import Span
from subevent_core.normalise import CLUSTER, ENTITY, WORD_BREAK, fold, unescaped

#: A span, and what to put in its place.
Edit = tuple[int, int, str]
_PARAGRAPH = "\n\n"

_ATTRIBUTE = r"""\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)"""
_ATTRIBUTES = rf"(?:(?:(?:\s++[\w-]++(?!\s*=))*+{_ATTRIBUTE})++[\w\s-]*+)?\s*+/?>"
_BLOCKS = (
    "p|div|h[1-6]|li|[uod]l|d[dt]|t[rdh]|table|tbody|thead|caption|blockquote|pre|hr|html|head|"
    "body|title|main|article|section|header|footer|nav|aside|figure|figcaption|doc|text|headline"
)
_INLINE = "[abiusq]|em|strong|span|su[bp]|small|mark|code|cite|abbr|time|font|ins|del|wbr"
_TARGET = r"""\((?:[^()\s]++|\([^()\s]*+\))*+(?:\ "[^"\n]*+")?\)"""
_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]*+\]|\n(?!\n)){0,300}+"
_STOP = r"""[.,;:!?\u06d4\u060c]["'\u201d\u2019\u00bb)]?"""
# A raised number after a unit or a small number is a power.
_NO_POWER = rf"(?<={_STOP}|\p{{L}}{{3}}|\d{{4}}|[\"\u201d\]])"
_RAISED = r"[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]"
_NOTES = "note|nb|n|noot|nota|not|fn|lower-alpha"
_REMARKS = (
    r"(?:\w+\ ){1,2}needed|\w+(?:\ \w+){0,2}\?|edit(?:\ source)?|update|bewerken|editar|"
    r"cita\ requerida|kilde\ mangler|kaynak\ belirtilmeli|حوالہ\ درکار"
)


def _rule(pattern: str, replacement: str) -> tuple[regex.Pattern[str], str]:
    return regex.compile(pattern, regex.VERBOSE | regex.MULTILINE), replacement


# Each rule replaces its groups named `cut`, or else its whole match. None may scan far ahead from
# many places, so that time grows linearly with the text.
_HTML = [
    _rule(r"\r\n?|[\x0b\x85\u2028]", "\n"),
    _rule(r"\x1b\[[\d;]{0,20}m", ""),  # A terminal's colours.
    _rule(r"\bdata:[\w/+.;=-]{0,80};base64,(?:[A-Za-z0-9+/=%]|(?<=\S{60})\n(?=\S{20}))*+", ""),
    _rule(r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}+\n){3,}+(?:[A-Za-z0-9+/]*+=*+$)?", " "),
    _rule(r"(?is)<(script|style)\b(?:(?!</?\1).)*+</\1>|<!--(?:(?!<!--|-->).)*+-->", " "),
    _rule(r"(?i)<(?:!doctype|\?xml)[^<>]*+>|<ref\b[^<>]*+(?<!/)>[^<>]*+</ref>", " "),
    _rule(rf"{_NO_POWER}<sup\b[^<>]*+>(?:</?(?:a|span)\b[^<>]*+>|[\d\[\], ])++</sup>", " "),
    _rule(rf"(?i)</?(?:{_BLOCKS}){_ATTRIBUTES}", _PARAGRAPH),
    _rule(rf"(?i)<br{_ATTRIBUTES}\n?", "\n"),
    _rule(rf"(?i)</?(?:{_INLINE}){_ATTRIBUTES}", ""),
    _rule(rf"(?i)</[a-z][\w:-]*+>|<[a-z][\w:-]*+(?!>){_ATTRIBUTES}", " "),
]
_MARKDOWN = [
    _rule(r"^(?:\ {0,3}>)++\ ?", ""),
    _rule(r"^\ *+(?:```\w*+|[-=*_|:][-=*_|:\ ]{2,}+|\[[^\[\]\n]++\]:\ ++\S*[/.]\S++)$", _PARAGRAPH),
    _rule(r"^(?<cut>\ {0,3}\#{1,6}\ |\[\^\w++\]:).*?(?<cut>(?:\ \#++)?$)", _PARAGRAPH),
    _rule(r"^(?<cut>\|)(?:[^|\n]*+(?<cut>\|))++\ *+$", _PARAGRAPH),
    _rule(rf"!\[{_LABEL}\]{_TARGET}|\[\\?\[\w{{1,3}}\\?\]\]{_TARGET}", " "),
    _rule(rf"(?<cut>\[){_LABEL}(?<cut>\]{_TARGET})", ""),
    _rule(r"(?<cut>\[\[(?:[^\[\]|\n]++\|)?)[^\[\]|\n]++(?<cut>\]\])", ""),  # A wiki's link.
    _rule(rf"(?<![^\s(*_])(?<cut>\[)(?=\p{{L}}{{2}}){_LABEL}(?<cut>\]\[[\w\ -]{{0,40}}\])", ""),
    *(
        _rule(
            rf"""(?<![\w{mark}]|-(?=_))(?<cut>{mark}{{{count}}})(?![\s{mark}])
            (?:[^{mark}\n]|\n(?!\n))++(?<!\s)(?<cut>{mark}{{1,3}}+)(?!\w)""",
            "",
        )
        # Twice, for emphasis inside emphasis.
        for mark, count in [(r"\*", "1,3"), ("_", "1,3"), ("~", "2"), ("`", "1"), (r"\*", "1,3")]
    ),
]
_CITATIONS = [
    _rule(
        rf"""(?<={_STOP})(?:\[[^\[\]\n]{{1,40}}\](?!\p{{Ll}}))++(?::\u200a[\d\u2013-]++)?
        | \[(?:\^\w++|(?:(?:{_NOTES})\ )?\d{{1,3}}(?:[,;\u2013-]\ ?\d{{1,3}})*+)\]
        | (?<=[\w\]])\[(?:[a-c]|{_REMARKS})\](?!\w)
        | \[(?:citation\ needed|edit)\]
        | {_NO_POWER}\u207d?{_RAISED}++(?:[,\u02d2\u207b\u2013-]{_RAISED}++)*+\u207e?
        | (?<=[.!?\u06d4]["\u201d]?)(?:\(\d{{1,2}}\)|\*{{1,3}})(?!\S)
        | (?<={_STOP}|\p{{L}})[\u2020\u2021]++
        | (?<=\p{{Ll}}{{4}}\.["\u201d]?)\d{{1,3}}(?:[,\u2013]\d{{1,3}})*+
          (?=\s+\p{{Lu}}|\s*\Z)
        """,
        " ",
    )
]
_ITEM = regex.compile(
    r"""^[^\S\n]*+(?:
        (?<bullet>[\u2022\u2023\u2043\u25a0-\u25ff\u2713\u2714\u27a2\u27a4\uf0a7\uf0b7])[^\S\n]*+
      | (?: (?<dash>[-*+\u00b7\u2013\u2014\u2192]|o(?=\t))(?:\ \[[\ xX]\])?
          | \(?(?<count>\d{1,3}|[a-z]|[ivx]{2,6})[.)\u06d4]
          | (?:\d\d?\.){1,3}(?<count>\d\d?)\.?(?=[^\S\n]+[\p{Lu}\p{Lo}"\u201c])
        )[^\S\n]++
    )(?=(?<rest>\S.*+))""",
    regex.VERBOSE | regex.MULTILINE,
)
_REST_OF_WORD = regex.compile(r"\S{1,50}+ (?=\S)")
_ROMAN = [
    tens + units
    for tens in ("", "x", "xx")
    for units in ["", *"i ii iii iv v vi vii viii ix".split()]
]
#: A hyphen before one of these stands for a word that is left out, as in "in- en uitvoer".
_CONJUNCTIONS = {"en": "and|to", "nl": "en|of", "da": "og|eller"}


class Prose:
    """What a reader would read aloud of a text, folded as `normalise` folds a word.

    Args:
        keep: Spans that hold words whatever they look like, such as the given mentions.
    """

    def __init__(self, source: str, language: str = "", keep: Iterable[Span] = ()) -> None:
        self.text = source
        self._starts: Sequence[int] = range(len(source))
        self._ends: Sequence[int] = range(1, len(source) + 1)
        self._keep = sorted(keep)
        self._apply(_HTML)
        self._edit((m.start(), m.end(), unescaped(m)) for m in ENTITY.finditer(self.text))
        self._edit(self._unless_kept(_list_marks(self.text, language)))
        self._apply(_MARKDOWN + _CITATIONS)
        self._edit(_joins(self.text, language))
        self._edit(_folds(self.text))

    def origin(self, start: int, end: int) -> Span:
        """The span of the source that this span of the prose came from."""
        return self._starts[start], self._ends[end - 1]

    def _apply(self, rules: Iterable[tuple[regex.Pattern[str], str]]) -> None:
        for pattern, replacement in rules:
            group = pattern.groupindex.get("cut", 0)
            spans = (span for match in pattern.finditer(self.text) for span in match.spans(group))
            self._edit(self._unless_kept((start, end, replacement) for start, end in spans))

    def _unless_kept(self, edits: Iterable[Edit]) -> Iterator[Edit]:
        for start, end, replacement in edits:
            if self._keep and start < end:
                first, last = self.origin(start, end)
                inside = slice(*(bisect_left(self._keep, (place,)) for place in (first, last)))
                if any(kept_end <= last for _, kept_end in self._keep[inside]):
                    continue
            yield start, end, replacement

    def _edit(self, edits: Iterable[Edit]) -> None:
        """Make `edits`, which are in order and do not overlap."""
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, replacement in edits:
            first, last = self.origin(start, end) if start < end else (0, 0)  # Only white space.
            parts += self.text[done:start], replacement
            starts += [*self._starts[done:start], *[first] * len(replacement)]
            ends += [*self._ends[done:start], *[last] * len(replacement)]
            done = end
        if parts:
            self.text = "".join(parts) + self.text[done:]
            self._starts, self._ends = [*starts, *self._starts[done:]], [*ends, *self._ends[done:]]


def _joins(text: str, language: str) -> Iterator[Edit]:
    """Make each broken word whole. Its line end moves behind it, so that lines keep their width."""
    conjunction = regex.compile(rf"(?:{_CONJUNCTIONS.get(language, 'and')})\s")
    for match in WORD_BREAK.finditer(text):
        start, end = match.span()
        if text[start] == "\u00ad" or not conjunction.match(text, end):
            yield start, end, ""
            if rest := _REST_OF_WORD.match(text, end):
                yield rest.end() - 1, rest.end(), "\n"


def _folds(text: str) -> Iterator[Edit]:
    folded, done = cache(fold), 0
    for match in CLUSTER.finditer(text):
        start, end = match.span()
        if done < start:
            yield done, start, ""
        if end - start > 1 or folded(match[0]) != match[0]:
            yield start, end, folded(match[0])
        done = end
    if done < len(text):
        yield done, len(text), ""


def _list_marks(text: str, language: str) -> Iterator[Edit]:
    """Put a paragraph break in place of each list mark, and after a list's last item.

    A dash or a number can also start a wrapped line, so it needs another item that fits with it.
    """
    items = list(_ITEM.finditer(text))
    for index, item in enumerate(items):
        others = items[max(index - 8, 0) : index] + items[index + 1 : index + 9]
        above = text[max(item.start() - 3, 0) : item.start()].rstrip()
        tight = any(o.end("rest") + 1 == item.start() for o in others)
        lower = item["rest"][0].islower()
        if count := item["count"]:
            ranks = [rank for other in others for rank in _ranks(other["count"] or "")]
            steps = {abs(rank - own) for rank in ranks for own in _ranks(count)}
            listed = 1 in steps or (count == "1" and (0 in steps or above.endswith(":")))
            listed &= not (lower and language in ("da", "tr") and "." in item[0])  # "1. maj"
        else:
            alike = [other for other in others if other["dash"]]
            opens = tight or not lower or not above[-1:].isalnum()
            opens |= any(other.start() == item.end("rest") + 1 for other in alike)
            listed = bool(item["bullet"] or above.endswith(":") or (alike and opens))
        if listed:
            yield item.start(), item.end(), _PARAGRAPH
            end = item.end("rest")
            if tight and text[end + 1 : end + 3].istitle() and text[end + 1].isalpha():
                yield end, end, _PARAGRAPH


def _ranks(count: str) -> list[int]:
    """A mark's place among numbers, letters or Roman numerals. Each kind lies far from the rest."""
    if count.isdigit():
        return [int(count)]
    letter = [2000 + ord(count)] if len(count) == 1 else []
    return letter + ([3000 + _ROMAN.index(count)] if count and count in _ROMAN else [])
