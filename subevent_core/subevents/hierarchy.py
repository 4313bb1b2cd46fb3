"""A document's relations as events inside events, for outlines and pictures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx

from subevent_core.document import COREF, PARENT_CHILD, SUBEVENT_LABELS, Document, Mention, Relation

#: The mentions of one event, in text order.
Event = tuple[Mention, ...]


@dataclass(frozen=True)
class Link:
    """A direct link between two events, with the likeliest relation between their mentions."""

    parent: int
    child: int
    relation: Relation


@dataclass(frozen=True)
class Hierarchy:
    """Every event, in text order, and the links between them that no other links imply."""

    events: tuple[Event, ...]
    links: tuple[Link, ...]

    @classmethod
    def of(cls, document: Document, min_probability: float = 0.0) -> "Hierarchy":
        """Merge coreferent mentions and reduce the links, from relations that are likely enough.

        Gold annotation may hold cycles. Then no link is left out.
        """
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
        graph: nx.DiGraph[int] = nx.DiGraph(list(best))
        if nx.is_directed_acyclic_graph(graph):
            graph = nx.transitive_reduction(graph)
        return cls(events, tuple(Link(a, b, best[a, b]) for a, b in sorted(graph.edges)))

    def outline(self) -> Iterator[tuple[int, int, Link | None]]:
        """Depth first: each linked event's depth, its index and the link that leads to it.

        An event with several parents stands under each, with its own parts under the first only.
        """
        below = defaultdict(list)
        for link in self.links:
            below[link.parent].append(link)
        children = {link.child for link in self.links}
        opened = set()
        for root in sorted(below, key=lambda event: (event in children, event)):
            stack: list[tuple[int, int, Link | None]] = [] if root in opened else [(0, root, None)]
            while stack:
                depth, event, _ = entry = stack.pop()
                yield entry
                if event not in opened:
                    opened.add(event)
                    stack += [(depth + 1, link.child, link) for link in below.get(event, [])[::-1]]


def _strength(relation: Relation) -> float:
    return 1.0 if relation.probability is None else relation.probability
