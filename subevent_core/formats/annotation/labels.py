"""Relation labels as files spell them."""

import re

from subevent_core.document import CHILD_PARENT, COREF, LABELS, NOREL, PARENT_CHILD
from subevent_core.errors import InputError

_SPELLINGS = {
    PARENT_CHILD: "parentchild supersub hassubevent",
    CHILD_PARENT: "childparent subsuper subeventof",
    COREF: "coref coreference",
    NOREL: "norel",
}
_LABELS = {spelling: label for label, known in _SPELLINGS.items() for spelling in known.split()}


def letters(spelling: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", spelling).lower()


def label(spelling: str) -> str:
    """One of `LABELS`, from our own spelling or a corpus's."""
    if spelling in LABELS:
        return spelling
    if (found := _LABELS.get(letters(spelling))) is None:
        raise InputError(
            f"label {spelling[:40]!r} is unknown. Use PARENT-CHILD, CHILD-PARENT, COREF or NOREL."
        )
    return found
