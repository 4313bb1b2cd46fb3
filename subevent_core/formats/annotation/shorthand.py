"""The short notation of our own labels: `1=6 1>3,4` says that 1 is 6, and holds 3 and 4."""

from collections.abc import Iterable, Mapping

from subevent_core.document import COREF, PARENT_CHILD, Document, Mention, Relation
from subevent_core.formats.annotation import closure

#: The start and end of each mention, by its number.
Offsets = Mapping[int, tuple[int, int]]


def labelled(document: Document, mentions: Offsets, links: str) -> Document:
    """The text with the mentions e1, e2, ..., and the links with all that they imply."""
    found = (Mention(f"e{n}", *span, document.text[slice(*span)]) for n, span in mentions.items())
    return closure.closed(document.annotated(found, _relations(links)))


def _relations(links: str) -> Iterable[Relation]:
    for link in links.split():
        first, *others = link.replace(">", ",").replace("=", ",").split(",")
        label = PARENT_CHILD if ">" in link else COREF
        yield from (Relation(f"e{first}", f"e{other}", label) for other in others)
