"""The relations between mentions that follow from links between events."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product

from subevent_core import limits
from subevent_core.document import COREF, PARENT_CHILD, Relation

MAX_RELATIONS = 2_000_000


def between_mentions(
    events: Sequence[Sequence[str]], links: Iterable[tuple[int, int]]
) -> list[Relation]:
    """COREF within each event, and PARENT-CHILD for all mentions of each (parent, child) link."""
    ends = [(events[parent], events[child]) for parent, child in dict.fromkeys(links)]
    count = sum(len(a) * len(b) for a, b in ends) + sum(len(e) * (len(e) - 1) // 2 for e in events)
    limits.check("the document", count, MAX_RELATIONS, "relations")
    return [
        *(Relation(*pair, COREF) for event in events for pair in combinations(event, 2)),
        *(Relation(a, b, PARENT_CHILD) for link in ends for a, b in product(*link)),
    ]
