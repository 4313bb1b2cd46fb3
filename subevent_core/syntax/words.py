"""Split a text into words and sentences, with offsets into the text as it was given."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import regex

from subevent_core.document import Document, Span, Word
from subevent_core.errors import InputError
from subevent_core.normalise.prose import Prose
from subevent_core.syntax.abbreviations import (
    BEFORE_ORDINALS,
    COUNTED,
    DOTTED_ORDINALS,
    LEADING,
    OPENERS,
    OTHER,
)
from subevent_core.syntax.language import code, detect
from subevent_core.syntax.sentences import sentence_starts

#: Longer runs without a sentence end are parsed in equal parts. No word is lost.
MAX_SENTENCE_WORDS = 120

_TOKEN = regex.compile(
    r"""
      (?:https?://|www\.)\S*[\w/]               # address
    | [A-Za-z0-9+/_-]{200,}=*                   # encoded data
    | (?:\p{L}{1,2}\.){2,}(?!\w)                # U.S., p.m., o.a.
    | (?:F\.EKS|P\.EJ)\b
    | (?<!\w)'(?:s|t|n)(?=[\ \n]\p{L})          # 's avonds
    | (?<!\w)'[st]-\p{Lu}\w+                    # 's-Hertogenbosch
    | [\p{Han}\p{Hiragana}]
    | \w+(?:(?:[-'@&]|(?<=\d)[.,:/\u066b\u066c](?=\d)|\.(?=\p{Ll}))\w+)*
    | \.{2,} | -{2,} | [!?]+ | [\u06d4\u061f](?:\ ?[\u06d4\u061f])*
    | \S\p{M}*
    """,
    regex.VERBOSE,
)
_ENGLISH_CLITIC = regex.compile(r"(?i)(?<=\w)(?:n't|'(?:s|re|ve|ll|d|m))$")
_ROMAN = regex.compile(r"(?=.)X{0,3}(?:IX|IV|V?I{0,3})")
_NEXT_WORD = regex.compile(r"\.\s{0,10}(\w{1,40}|\S)")
#: What follows the first number in a range of ordinals, such as "4.-9. klasse".
_RANGE = regex.compile(r"\.[-\u2013]\d{1,2}\.")
_DEFINITE = ("en", "et", "ne")


def with_words(document: Document) -> Document:
    """The document with its language and words, found where it does not bring them."""
    language = code(document.language) if document.language else detect(document.text)
    marked = ((mention.start, mention.end) for mention in document.mentions)
    words = document.words or split(document.text, language, marked)
    if not words:
        raise InputError(f"{document.id}: there is no text to analyse. Give at least a sentence.")
    return replace(document, language=language, words=words)


def split(text: str, language: str | None, keep: Iterable[Span] = ()) -> tuple[Word, ...]:
    """The words of `text`, numbered by sentence and not yet parsed.

    Markup, list marks and citation marks are no words, unless they hold one of the spans to `keep`.
    """
    language = language or ""
    prose = Prose(text, language, keep)
    spans = _tokens(prose.text, language)
    words: list[Word] = []
    for first, last in _sentences(prose.text, spans, language):
        sentence = words[-1].sentence + 1 if words else 0
        for start, end in spans[first:last]:
            (start, end), number = prose.origin(start, end), sentence
            if words and start < words[-1].end:  # One character, such as ½, made several tokens.
                previous = words.pop()
                start, number = previous.start, previous.sentence
            words.append(Word(text[start:end], start, end, number))
    return tuple(words)


def _tokens(text: str, language: str) -> list[Span]:
    known = language if language in LEADING else ""
    abbreviations = LEADING[known] | OTHER[known]
    spans: list[Span] = []
    position, previous = 0, ""
    while match := _TOKEN.search(text, position):
        token, (start, position) = match[0], match.span()
        if following := _NEXT_WORD.match(text, position):
            after = text[position + 1]
            short = (len(token) == 1 and token.isupper()) or token.lower() in abbreviations
            ordinal = _is_ordinal(previous, token, following[1], language)
            position += (
                ((short or ordinal) and after in " \n,)")
                or (ordinal and (after.isalpha() or bool(_RANGE.match(text, position))))
                or ((previous, token.lower()) == ("et", "al") and after != ".")
            )
        if language == "en" and (clitic := _ENGLISH_CLITIC.search(token)):
            spans.append((start, start := start + clitic.start()))
        spans.append((start, position))
        previous = token.lower()
    return spans


def _is_ordinal(previous: str, token: str, following: str, language: str) -> bool:
    """Whether the full stop after `token` makes it an ordinal, rather than ending a sentence."""
    number = (token.isdigit() and len(token) <= 3) or _ROMAN.fullmatch(token)
    if language not in DOTTED_ORDINALS or not number:
        return False
    if language == "tr" or following.lower().endswith(COUNTED):
        return True
    if not following[0].isupper():
        return len(token) < 3 or following.islower()
    subject = following in OPENERS or following.endswith(_DEFINITE) or len(following) < 5
    return previous in BEFORE_ORDINALS and not subject


def _sentences(text: str, spans: list[Span], language: str) -> list[Span]:
    """Ranges of `spans`, one for each sentence."""
    bounds = [0]
    for first, last in pairwise([*sentence_starts(text, spans, language), len(spans)]):
        parts = -((first - last) // MAX_SENTENCE_WORDS)
        bounds += [first + (last - first) * part // parts for part in range(1, parts + 1)]
    return list(pairwise(bounds))
