"""Change a text and keep its events, so that two versions of a pair can be compared."""

from collections.abc import Iterable
from dataclasses import replace

import regex
from rapidfuzz.distance import Indel

from subevent_core.document import Document, Span
from subevent_core.errors import InputError

_TOKEN = regex.compile(r"\w+|\S")


def passage(document: Document, source: str, target: str) -> Span:
    """From the sentence of one mention to that of the other, in a document that has words."""
    pair, words = (document.mention(source), document.mention(target)), document.words
    start, end = min(m.start for m in pair), max(m.end for m in pair)
    sentences = {word.sentence for word in words if word.start < end and word.end > start}
    inside = [word for word in words if word.sentence in sentences]
    return min(start, inside[0].start), max(end, inside[-1].end)


def replaced(text: str, old: str, new: str) -> str:
    """`text` with `new` in place of `old`, which must occur once."""
    if not old or text.count(old) != 1:
        raise InputError(
            f'"{old}" occurs {text.count(old)} times in the text. Give words that occur once.'
        )
    return text.replace(old, new)


def relocated(old: str, new: str, spans: Iterable[Span]) -> list[Span | None]:
    """Where each span of `old` lies in `new`, or None if its words are gone.

    A word is followed if it stays in place, if it is the only one of its kind to move, or if it
    is exchanged word for word.
    """
    before, after = (list(_TOKEN.finditer(text)) for text in (old, new))
    olds, news = ([token[0].casefold() for token in tokens] for tokens in (before, after))
    blocks = Indel.opcodes(olds, news).as_matching_blocks()
    places = {block.a + n: block.b + n for block in blocks for n in range(block.size)}
    free = set(range(len(news))) - set(places.values())
    for index in sorted(set(range(len(olds))) - places.keys()):
        if len(same := [place for place in free if news[place] == olds[index]]) == 1:
            free.remove(places.setdefault(index, same[0]))
    left = right = 0
    for block in blocks:
        if block.a - left == block.b - right:
            gap = zip(range(left, block.a), range(right, block.b), strict=True)
            places = {index: place for index, place in gap if place in free} | places
        left, right = block.a + block.size, block.b + block.size

    def follow(start: int, end: int) -> Span | None:
        own = [n for n, token in enumerate(before) if token.start() < end and token.end() > start]
        if not own or not places.get(own[0], len(after)) <= places.get(own[-1], -1):
            return None
        first, last = (after[places[n]] for n in (own[0], own[-1]))
        if new[first.start() : last.end()] != old[before[own[0]].start() : before[own[-1]].end()]:
            return first.start(), last.end()
        start += first.start() - before[own[0]].start()  # A span may be a part of a word.
        return max(0, start), min(len(new), end + last.end() - before[own[-1]].end())

    return [follow(*span) for span in spans]


def edited(document: Document, text: str, source: str, target: str) -> Document:
    """`text` with the document's mentions, to be parsed anew. The pair's two must still be there.

    Other mentions whose words are gone are left out, and no new ones are detected.
    """
    if text == document.text:
        return document
    spans = relocated(document.text, text, ((m.start, m.end) for m in document.mentions))
    mentions = []
    for mention, span in zip(document.mentions, spans, strict=True):
        if span:
            mentions.append(replace(mention, start=span[0], end=span[1], text=text[slice(*span)]))
        elif mention.id in (source, target):
            raise InputError(
                f'The edited text has lost the event "{mention.text}". '
                "Keep it, or exchange it for one word."
            )
    return Document(document.id, text, document.language).annotated(mentions)
