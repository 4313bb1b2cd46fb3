"""Relation labels as files spell them."""

import re
from collections.abc import Iterable

from subevent_core.document import CHILD_PARENT, COREF, LABELS, NOREL, PARENT_CHILD, Relation
from subevent_core.errors import InputError

_SPELLINGS = {
    PARENT_CHILD: "parentchild supersub hassubevent",
    CHILD_PARENT: "childparent subsuper subeventof",
    COREF: "coref coreference coreferent identity",
    NOREL: "norel none norelation unrelated",
}
_LABELS = {spelling: label for label, all in _SPELLINGS.items() for spelling in all.split()}


def letters(spelling: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", spelling).lower()


def known(spelling: str) -> str | None:
    """One of `LABELS`, from our own spelling or a corpus's. None for a label of another task."""
    return spelling if spelling in LABELS else _LABELS.get(letters(spelling))


def label(spelling: str) -> str:
    """`known`, for a file that may hold no other labels."""
    if (found := known(spelling)) is None:
        raise InputError(
            f"label {spelling[:40]!r} is unknown. Use PARENT-CHILD, CHILD-PARENT, COREF or NOREL."
        )
    return found


def one_way(relations: Iterable[Relation]) -> list[Relation]:
    """Less the NOREL that a list of all ordered pairs has on the reverse of each link."""
    relations = list(relations)
    reverses = {(r.target, r.source) for r in relations if r.label != NOREL}
    return [r for r in relations if r.label != NOREL or (r.source, r.target) not in reverses]
