"""A document's relations as events inside events, for outlines and pictures."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import networkx as nx

from subevent_core.document import COREF, PARENT_CHILD, SUBEVENT_LABELS, Document, Mention, Relation
from subevent_core.events.graph import EventGraph, Link
from subevent_core.mentions import descriptions


class Hierarchy(EventGraph[Mention]):
    """Every event, in text order, and the links between them that no other links imply."""

    @classmethod
    def of(cls, document: Document, min_probability: float = 0.0) -> "Hierarchy":
        """Merge coreferent mentions and reduce the links, from the likely relations."""
        relations = [r for r in document.relations if _strength(r) >= min_probability]
        same = nx.utils.UnionFind()
        for relation in relations:
            if relation.label == COREF:
                same.union(relation.source, relation.target)
        groups = defaultdict(list)
        for mention in document.mentions:
            groups[same[mention.id]].append(mention)
        events = tuple(map(tuple, groups.values()))
        event_of = {mention.id: index for index, event in enumerate(events) for mention in event}
        best = {}
        for relation in sorted(relations, key=_strength):
            ends = event_of[relation.source], event_of[relation.target]
            if relation.label in SUBEVENT_LABELS and ends[0] != ends[1]:
                best[ends if relation.label == PARENT_CHILD else (ends[1], ends[0])] = relation
        links = (Link(*ends, best[ends].probability, best[ends]) for ends in sorted(best))
        described = _Described(document, events) if document.parsed else ()
        return cls(events, tuple(links), descriptions=described).direct()


class _Described(Sequence[descriptions.Description]):
    """Each event's description, made when it is first asked for. A page draws few of them."""

    def __init__(self, document: Document, events: Sequence[Sequence[Mention]]) -> None:
        self._document, self._events = document, events
        self._known: dict[int, descriptions.Description] = {}

    def __len__(self) -> int:
        return len(self._events)

    def __getitem__(self, event: Any) -> Any:
        if event not in self._known:
            self._known[event] = descriptions.best(map(self._describe, self._events[event]))
        return self._known[event]

    @cached_property
    def _describe(self) -> Callable[[Mention], descriptions.Description]:
        return descriptions.describer(self._document)


def _strength(relation: Relation) -> float:
    return 1.0 if relation.probability is None else relation.probability
