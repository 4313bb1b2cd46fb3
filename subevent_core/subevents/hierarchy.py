"""A document's relations as events inside events, for outlines and pictures."""

from collections import defaultdict

import networkx as nx

from subevent_core.document import COREF, PARENT_CHILD, SUBEVENT_LABELS, Document, Mention, Relation
from subevent_core.events.graph import EventGraph, Link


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
        return cls(events, tuple(links)).direct()


def _strength(relation: Relation) -> float:
    return 1.0 if relation.probability is None else relation.probability
