"""From scored pairs to events, and to the part-whole links between events."""

import heapq
from collections import defaultdict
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
    count: int, pairs: np.ndarray, same: np.ndarray, threshold: float, *, by_pair: bool = False
) -> np.ndarray:
    """Each mention's event, numbered in order of first mention.

    Average linkage: two clusters merge if the mean of `same` over the scored pairs between them
    is over `threshold`. Those with the highest mean go first, or with `by_pair` those with the
    likeliest single pair.
    """
    component = components(count, pairs[same > threshold])
    near = (component[pairs[:, 0]] == component[pairs[:, 1]]) & (pairs[:, 0] != pairs[:, 1])
    totals: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
    queue = []
    for (a, b), value in zip(pairs[near].tolist(), same[near].tolist(), strict=True):
        totals[a][b] = totals[b][a] = value, 1
        queue.append((-value, min(a, b), max(a, b)))
    heapq.heapify(queue)
    first = np.arange(count)  # A cluster goes by the number of its first mention.
    while queue and -queue[0][0] > threshold:
        negated, a, b = heapq.heappop(queue)
        if by_pair:
            a, b = sorted(first[[a, b]].tolist())
        total, size = totals[a].get(b, (threshold, 1))
        if total / size <= threshold or not (by_pair or total / size == -negated):
            continue  # One of the two has grown since this was queued.
        first[first == b] = a
        for other, (total, size) in totals.pop(b).items():
            del totals[other][b]
            if other != a:
                own_total, own_size = totals[a].get(other, (0.0, 0))
                total, size = total + own_total, size + own_size
                totals[a][other] = totals[other][a] = total, size
                if not by_pair:
                    heapq.heappush(queue, (-total / size, min(a, other), max(a, other)))
    return np.unique(first, return_inverse=True)[1]


def link(
    events: np.ndarray, pairs: np.ndarray, wholes: np.ndarray, needed: np.ndarray
) -> list[Link]:
    """The links between events, less the weakest of any that would make a cycle.

    A link's probability is the mean over its own pairs, so two parts of one whole are not thereby
    related.

    Args:
        wholes: The probability that the first or the second mention is the whole. Shape (pairs, 2).
        needed: A threshold for each pair. A link's mean must be over the lowest of its pairs'.
    """
    votes = defaultdict(list)
    scored = np.column_stack([wholes, needed]).tolist()
    for (a, b), (first, second, threshold) in zip(events[pairs].tolist(), scored, strict=True):
        if a != b:
            votes[a, b].append((first, threshold))
            votes[b, a].append((second, threshold))
    likely = [
        Link(*ends, mean)
        for ends, own in votes.items()
        if (mean := fmean(value for value, _ in own)) > min(threshold for _, threshold in own)
    ]
    graph: nx.DiGraph[int] = nx.DiGraph()
    links = []
    for found in sorted(likely, key=lambda found: -(found.probability or 0)):
        graph.add_nodes_from((found.whole, found.part))
        if not nx.has_path(graph, found.part, found.whole):
            graph.add_edge(found.whole, found.part)
            links.append(found)
    return links
