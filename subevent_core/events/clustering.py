"""From scored pairs to events, and to the part-whole links between events."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean

import networkx as nx
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from subevent_core.events.graph import Link


def components(count: int, pairs: np.ndarray) -> np.ndarray:
    """A number for each of `count` items, shared by those that a chain of `pairs` joins."""
    joined = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return np.asarray(connected_components(joined, directed=False)[1])


def cluster(
    count: int,
    pairs: np.ndarray,
    same: np.ndarray,
    threshold: float,
    *,
    by_pair: bool = False,
    counted: Callable[[list[int], list[int]], float] | None = None,
) -> np.ndarray:
    """Each item's cluster, numbered in order of first item.

    Average linkage: two clusters merge if the mean of `same` over the scored pairs between them
    is over `threshold`. Those with the highest mean go first, or with `by_pair` those with the
    likeliest single pair.

    Args:
        counted: How many pairs between two clusters the mean is over, if unscored ones are to
            count as 0. Infinity keeps the two apart.
    """
    component = components(count, pairs[same > threshold])
    near = (component[pairs[:, 0]] == component[pairs[:, 1]]) & (pairs[:, 0] != pairs[:, 1])
    totals: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
    queue = []
    for (a, b), value in zip(pairs[near].tolist(), same[near].tolist(), strict=True):
        totals[a][b] = totals[b][a] = value, 1
        queue.append((-value, min(a, b), max(a, b)))
    heapq.heapify(queue)
    first = np.arange(count)  # A cluster goes by the number of its first item.
    members = [[item] for item in range(count)]
    while queue and -queue[0][0] > threshold:
        negated, a, b = heapq.heappop(queue)
        if by_pair:
            a, b = sorted(first[[a, b]].tolist())
        if b not in totals[a]:
            continue
        total, size = totals[a][b]
        if (mean := total / (counted(members[a], members[b]) if counted else size)) <= threshold:
            continue
        if mean < -negated and not by_pair:  # It was queued with more than it has now.
            heapq.heappush(queue, (-mean, a, b))
            continue
        first[members[b]] = a
        members[a] += members[b]
        for other, (total, size) in totals.pop(b).items():
            del totals[other][b]
            if other != a:
                own_total, own_size = totals[a].get(other, (0.0, 0))
                total, size = total + own_total, size + own_size
                totals[a][other] = totals[other][a] = total, size
                if not by_pair:
                    heapq.heappush(queue, (-total / size, min(a, other), max(a, other)))
    return np.unique(first, return_inverse=True)[1]


def link(events: np.ndarray, pairs: np.ndarray, wholes: np.ndarray, threshold: float) -> list[Link]:
    """The links between events whose mean over their own pairs is over `threshold`.

    Two parts of one whole are not thereby related.

    Args:
        wholes: The probability that the first or the second item is the whole. Shape (pairs, 2).
    """
    votes = defaultdict(list)
    for (a, b), (first, second) in zip(events[pairs].tolist(), wholes.tolist(), strict=True):
        if a != b:
            votes[a, b].append(first)
            votes[b, a].append(second)
    return [Link(*ends, mean) for ends, own in votes.items() if (mean := fmean(own)) > threshold]


def acyclic(links: Iterable[Link]) -> list[Link]:
    """The links in their order, less each that repeats one before it or would close a cycle."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    kept = []
    for found in links:
        whole, part = found.whole, found.part
        graph.add_nodes_from((whole, part))
        if not graph.has_edge(whole, part) and not nx.has_path(graph, part, whole):
            graph.add_edge(whole, part)
            kept.append(found)
    return kept
