"""A mention and its context as the text that an encoder is given."""

import re
from functools import lru_cache

from subevent_core.coreference.data import Excerpt
from subevent_core.encoder.texts import REMEMBERED, Parts
from subevent_core.normalise import normalise

#: A context longer than twice this is read this many characters to either side of its mention.
REACH = 250


def clean(text: str) -> str:
    """`text` as an encoder should see it."""
    return re.sub(r"\s+", " ", normalise(text))


@lru_cache(REMEMBERED)
def surroundings(span: Excerpt) -> Parts:
    """The context before the mention, the mention and the context after it.

    A context that does not hold the mention is read as coming after it.
    """
    before, after = "", " " + span.context
    if span.offset >= 0:
        before, after = span.context[: span.offset], span.context[span.offset + len(span.text) :]
    if len(before) + len(after) > 2 * REACH:
        before, after = before[-REACH:], after[:REACH]
    return clean(before).lstrip(), clean(span.text), clean(after).rstrip()
