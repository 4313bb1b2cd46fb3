"""The published ways of scoring, and what follows from the corpus that a document is from."""

from dataclasses import dataclass

from subevent_core.document import NOREL, Document, Relation
from subevent_core.formats.annotation import closure

#: HiEve's published protocol keeps each unrelated pair with this probability.
HIEVE_NOREL_SHARE = 0.4


@dataclass(frozen=True)
class Origin:
    """What `Document.protocol` says about a gold document.

    Attributes:
        corpus: Which corpus's conventions it follows. Empty for any other document.
        protocol: The rule by which that corpus's published figures weight pairs.
        classifier: Which of a relation head's outputs learns from it.
        sampled: It lists only a sample of its unrelated pairs, and says nothing of the others.
        has_coreference: Its annotators had a COREF label.
    """

    corpus: str
    protocol: str
    classifier: str = "main"
    sampled: bool = False
    has_coreference: bool = True


OTHER = Origin(corpus="", protocol="all-pairs")
HIEVE = Origin(corpus="hieve", protocol="hieve")
MSUBEVENT = Origin("msubevent", "msubevent", "msubevent", sampled=True, has_coreference=False)


def origin(document: Document) -> Origin:
    """Where a document is from, as far as training and scoring need to know."""
    return {"hieve": HIEVE, "msubevent": MSUBEVENT}.get(document.protocol or "", OTHER)


def completed(gold: Document) -> Document:
    """The gold with the links that its own imply, unless its corpus is known to leave those out.

    People draw direct links only. A pair that is listed as NOREL stays so.
    """
    return gold if origin(gold).sampled or not gold.relations else closure.closed(gold)


def pair_weight(gold: Relation | None, protocol: str | None) -> float:
    """How much a pair counts under a protocol, given its gold relation if one is listed."""
    if protocol == "msubevent":
        return gold.rows if gold else 0
    if protocol == "hieve" and (gold is None or gold.label == NOREL):
        return HIEVE_NOREL_SHARE
    return 1
