"""Which words a mention covers."""

from bisect import bisect_left, bisect_right

from subevent_core.document import Document
from subevent_core.errors import InputError


def covered_words(document: Document) -> list[range]:
    """For each mention, the indices of the words that it overlaps."""
    starts = [word.start for word in document.words]
    ends = [word.end for word in document.words]
    spans = []
    for mention in document.mentions:
        spans.append(range(bisect_right(ends, mention.start), bisect_left(starts, mention.end)))
        if not spans[-1]:
            raise InputError(
                f'{document.id}: mention "{mention.id}" covers no word. Correct its offsets.'
            )
    return spans
