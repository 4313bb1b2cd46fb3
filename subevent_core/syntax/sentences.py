"""Where the sentences of a text start, given its tokens."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from subevent_core.document import Span
from subevent_core.syntax.abbreviations import LEADING, OPENERS, UNFINISHED

_SENTENCE_END = regex.compile(r"[.!?\u06d4\u061f\u0964\u3002][.!?\u06d4\u061f\u0964\u3002 ]*")
_CLOSERS = frozenset("\"')]")
#: A line that is shorter than this share of the longest was not ended by wrapping.
_FULL = 0.6


def sentence_starts(text: str, spans: list[Span], language: str) -> list[int]:
    """The index of each sentence's first token."""
    leading = LEADING.get(language, LEADING[""])
    headings = set(_after_headings(text, spans))
    starts, ended, quoted = [0], False, False
    for index, ((start, end), (next_start, next_end)) in enumerate(pairwise(spans), 1):
        token, gap, following = text[start:end], text[end:next_start], text[next_start:next_end]
        quoted ^= token == '"'
        if _SENTENCE_END.fullmatch(token):
            ended = True
        elif token == "al.":
            ended = following.istitle()
        elif token.endswith("."):
            ended = following in OPENERS and token[:-1].lower() not in leading
        elif token not in _CLOSERS:
            ended = False
        closing = following in _CLOSERS and (not gap or following != '"' or quoted)
        continued = following[0] in ",;:" or (following[0].islower() and token != ".")
        paragraph = gap.count("\n") > 1
        if paragraph or index in headings or (ended and not closing and not continued):
            starts.append(index)
            ended, quoted = False, quoted and not paragraph
    return starts


def _after_headings(text: str, spans: list[Span]) -> Iterator[int]:
    """The tokens that follow a line which ends without a stop, and yet was not wrapped."""
    width = max(len(" ".join(line.split())) for line in text.split("\n"))
    tokens = [text[start:end] for start, end in spans]
    lines, length, whole = 1, 0, True
    full: list[tuple[int, bool]] = []  # With whether the line holds no sentence end.
    for index, ((_, end), (next_start, _)) in enumerate(pairwise(spans), 1):
        token, gap, following = tokens[index - 1], text[end:next_start], tokens[index]
        length += len(token) + bool(gap)
        whole &= not _SENTENCE_END.fullmatch(token)
        if "\n" in gap:
            if length + len(following) < _FULL * width:
                if token != "," and not following[0].islower():
                    yield index
            elif gap.count("\n") == 1 and (token[-1].isalnum() or token == ","):
                full.append((index, whole))
            lines, length, whole = lines + 1, 0, True

    common = {token for token in tokens if token.islower()}
    wrapped = any(not tokens[index][0].isupper() or tokens[index].isupper() for index, _ in full)
    for index, whole in full:
        token, following = tokens[index - 1 : index + 1]
        if not whole or token.lower() in UNFINISHED or following[0].islower():
            continue
        # A word that is no name has its capital because it starts a sentence.
        plain = following in OPENERS or (token.islower() and following.lower() in common)
        opens = plain and following.istitle() and len(following) > 1
        opens &= "".join(tokens[index + 1 : index + 2]).islower()  # Unlike "Los Angeles".
        alone = len(full) == 1 or not wrapped
        if opens or (alone and (lines > 2 or (token.islower() and following.istitle()))):
            yield index
