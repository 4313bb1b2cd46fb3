"""The relations between mentions that follow from links between events."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, product

from subevent_core import limits
from subevent_core.document import CHILD_PARENT, COREF, PARENT_CHILD, Document, Relation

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


def events(document: Document) -> list[list[str]]:
    """The ids of the mentions, in the groups that COREF links join."""
    import networkx as nx

    same: nx.Graph[str] = nx.Graph()
    same.add_nodes_from(mention.id for mention in document.mentions)
    same.add_edges_from((r.source, r.target) for r in document.relations if r.label == COREF)
    return [sorted(event) for event in nx.connected_components(same)]


def closed(document: Document) -> Document:
    """The document with its links, and those they imply where these agree with each other."""
    import networkx as nx

    groups = events(document)
    event_of = {id: index for index, event in enumerate(groups) for id in event}
    graph: nx.DiGraph[int] = nx.DiGraph()
    for r in document.relations:
        if r.label in (PARENT_CHILD, CHILD_PARENT):
            parent, child = (r.source, r.target)[:: 1 if r.label == PARENT_CHILD else -1]
            graph.add_edge(event_of[parent], event_of[child])
    below: dict[int, set[int]] = {}
    count = 0
    for event in graph:
        below[event] = nx.descendants(graph, event)
        count += len(below[event])
        limits.check("the document", count, MAX_RELATIONS, "relations")
    links = [(a, b) for a, parts in below.items() for b in parts if a not in below[b]]
    relations = [*between_mentions(groups, links), *document.relations]
    once = {frozenset((r.source, r.target)): replace(r, rows=1) for r in relations}
    return document.annotated(document.mentions, once.values())
