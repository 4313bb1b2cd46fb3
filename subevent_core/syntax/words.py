"""Split a text into words and sentences, with offsets into the text as it was given."""

from dataclasses import replace
from itertools import pairwise

import regex

from subevent_core.document import Document, Span, Word
from subevent_core.errors import InputError
from subevent_core.normalise import normalise_with_spans
from subevent_core.syntax.abbreviations import DOTTED_ORDINALS, LEADING, OTHER
from subevent_core.syntax.language import code, detect

#: Longer runs without a sentence end are parsed in equal parts. No word is lost.
MAX_SENTENCE_WORDS = 120

_TOKEN = regex.compile(
    r"""
      (?:https?://|www\.)\S*[\w/]               # address
    | (?:\p{L}{1,2}\.){2,}(?!\w)                # U.S., p.m., o.a.
    | (?<!\w)'(?:s|t|n)(?=\ \p{L})              # 's avonds
    | [\p{Han}\p{Hiragana}]
    | \w+(?:(?:[-'@&]|(?<=\d)[.,:/\u066b\u066c](?=\d)|\.(?=\p{Ll}))\w+)*
    | \.{2,} | -{2,} | [!?]+
    | \S\p{M}*
    """,
    regex.VERBOSE,
)
_ENGLISH_CLITIC = regex.compile(r"(?i)(?<=\w)(?:n't|'(?:s|re|ve|ll|d|m))$")
_SENTENCE_END = regex.compile(r"[.!?\u06d4\u061f\u0964\u3002]+")
_CLOSERS = frozenset("\"')]")
_OPENERS = frozenset(
    "The A An He She It They We I This That These But In On At De Het Een Hij Zij Ze Den Det "
    "Han Hun El La Los Las Un Una Bu".split()
)


def with_words(document: Document) -> Document:
    """The document with its language and words, found where it does not bring them."""
    language = code(document.language) if document.language else detect(document.text)
    words = document.words or split(document.text, language)
    if not words:
        raise InputError(f"{document.id}: there is no text to analyse. Give at least a sentence.")
    return replace(document, language=language, words=words)


def split(text: str, language: str | None) -> tuple[Word, ...]:
    """The words of `text`, numbered by sentence and not yet parsed."""
    plain, origin = normalise_with_spans(text)
    language = language or ""
    spans = _tokens(plain, language)
    words: list[Word] = []
    for first, last in _sentences(plain, spans, language):
        sentence = words[-1].sentence + 1 if words else 0
        for start, end in spans[first:last]:
            start, end, number = origin[start][0], origin[end - 1][1], sentence
            if words and start < words[-1].end:  # One character, such as ½, made several tokens.
                previous = words.pop()
                start, number = previous.start, previous.sentence
            words.append(Word(text[start:end], start, end, number))
    return tuple(words)


def _tokens(text: str, language: str) -> list[Span]:
    known = language if language in LEADING else ""
    abbreviations = LEADING[known] | OTHER[known]
    spans: list[Span] = []
    position = 0
    while match := _TOKEN.search(text, position):
        token, (start, position) = match[0], match.span()
        if text[position : position + 2] in (". ", ".\n", ".,", ".)"):
            following = text[position + 1 : position + 12].lstrip()[:1]
            initial = len(token) == 1 and token.isupper()
            ordinal = language in DOTTED_ORDINALS and token.isdigit() and len(token) < 3
            ordinal &= language == "tr" or not following.isupper()
            if following and (initial or ordinal or token.lower() in abbreviations):
                position += 1
        if language == "en" and (clitic := _ENGLISH_CLITIC.search(token)):
            spans.append((start, start := start + clitic.start()))
        spans.append((start, position))
    return spans


def _sentences(text: str, spans: list[Span], language: str) -> list[Span]:
    """Ranges of `spans`, one for each sentence."""
    leading = LEADING.get(language, LEADING[""])
    width = max(len(" ".join(line.split())) for line in text.split("\n"))
    starts, ended, quoted, line_length = [0], False, False, 0
    for index, ((start, end), (next_start, next_end)) in enumerate(pairwise(spans), 1):
        token, gap, following = text[start:end], text[end:next_start], text[next_start:next_end]
        line_length += len(token) + bool(gap)
        quoted ^= token == '"'
        if _SENTENCE_END.fullmatch(token):
            ended = True
        elif token.endswith("."):
            ended = following in _OPENERS and token[:-1].lower() not in leading
        elif token not in _CLOSERS:
            ended = False
        closing = following in _CLOSERS and (not gap or following != '"' or quoted)
        continued = following[0] in ",;:" or (following[0].islower() and token != ".")
        # A line that stops well short of the others is a heading or list item, not a wrapped line.
        heading = "\n" in gap and line_length + len(following) < 0.6 * width
        heading &= token != "," and not following[0].islower()
        paragraph = gap.count("\n") > 1
        if paragraph or heading or (ended and not closing and not continued):
            starts.append(index)
            ended, quoted = False, quoted and not paragraph
        if "\n" in gap:
            line_length = 0
    bounds = [0]
    for first, last in pairwise([*starts, len(spans)]):
        parts = -((first - last) // MAX_SENTENCE_WORDS)
        bounds += [first + (last - first) * part // parts for part in range(1, parts + 1)]
    return list(pairwise(bounds))
