"""Carry corrections over to a changed text."""

import re
from bisect import bisect_right
from dataclasses import replace

from msgspec import structs
from rapidfuzz.distance import Levenshtein

from subevent_core.document import Span
from subevent_core.formats.store.work import Work

_TOKEN = re.compile(r"\w+|\S")
#: Fewer tokens in a row than this may be shared by chance.
_RUN = 3


def revised(work: Work, text: str) -> Work | None:
    """The corrections whose words are still in `text`, at their new places.

    None if it is another text: one that keeps under half of the old one's words.
    """
    document = work.document
    old, new = (list(_TOKEN.finditer(content)) for content in (document.text, text))
    words = [[token[0] for token in tokens] for tokens in (old, new)]
    blocks = Levenshtein.opcodes(*words).as_matching_blocks()
    unchanged = words[0] == words[1]
    if not unchanged and 2 * sum(b.size for b in blocks if b.size >= _RUN) < max(len(old), 1):
        return None
    shifts = {
        block.a + n: new[block.b + n].start() - old[block.a + n].start()
        for block in blocks
        for n in range(block.size)
    }
    starts = [token.start() for token in old]
    given = [(mention.start, mention.end) for mention in document.mentions]
    named = [end for fact in work.facts for end in (fact.first, fact.second)]
    moved: dict[Span, Span] = {}
    for start, end in {*given, *work.added, *work.removed, *named}:
        first, last = (shifts.get(bisect_right(starts, at) - 1) for at in (start, end - 1))
        if first is not None and last is not None:
            moved[start, end] = start + first, end + last
    mentions = (
        replace(mention, start=place[0], end=place[1], text=text[slice(*place)])
        for mention in document.mentions
        if (place := moved.get((mention.start, mention.end)))
    )
    changed = replace(document, text=text, words=(), mentions=())
    return Work(
        changed.annotated(mentions) if document.marked else changed,
        tuple(moved[place] for place in work.added if place in moved),
        tuple(moved[place] for place in work.removed if place in moved),
        tuple(
            structs.replace(fact, first=moved[fact.first], second=moved[fact.second])
            for fact in work.facts
            if fact.first in moved and fact.second in moved
        ),
        work.reviewed and unchanged,
    )
