"""The highest-scoring dependency tree, by the algorithm of Chu, Liu and Edmonds."""

import numpy as np


def best_tree(scores: np.ndarray) -> list[int]:
    """The heads of the highest-scoring tree with one root.

    Args:
        scores: Of each word (row) for each head (column). The diagonal stands for being the root.

    Returns:
        Each word's head. The root is its own head.
    """
    heads: list[int] = scores.argmax(1).tolist()
    if _cycle(heads):
        heads = _best_forest(scores, 0.0)
    if sum(head == word for word, head in enumerate(heads)) > 1:
        # Any second root costs more than all other choices together could gain.
        heads = _best_forest(scores, len(scores) * (np.ptp(scores).item() + 1.0))
    return heads


def _best_forest(scores: np.ndarray, root_cost: float) -> list[int]:
    """Each word takes its best head. A cycle becomes one node, which is opened again at the end."""
    size = len(scores)
    nodes = np.arange(size)
    graph = scores.astype(np.float64)
    graph[nodes, nodes] -= root_cost
    # For each cell, the arc between two words that it stands for; for each word, its node.
    arcs, owner = np.arange(size * size).reshape(size, size), nodes
    merged = []
    while cycle := _cycle((heads := graph.argmax(1)).tolist()):
        node, members = cycle[0], np.array(cycle)
        merged.append((members, arcs[members, heads[members]], owner))
        renamed = nodes.copy()
        renamed[members] = node
        owner = renamed[owner]
        # An arc into the cycle gains what it scores beyond the arc that it replaces.
        gains = graph[members] - graph[members, heads[members], None]
        as_root = members[gains[nodes[: len(cycle)], members].argmax()]
        root = gains[cycle.index(as_root), as_root], arcs[as_root, as_root]
        graph[node], arcs[node] = gains.max(0), arcs[members[gains.argmax(0)], nodes]
        best = members[graph[:, members].argmax(1)]
        graph[:, node], arcs[:, node] = graph[nodes, best], arcs[nodes, best]
        graph[node, node], arcs[node, node] = root
        gone = members[1:]
        graph[:, gone] = graph[gone] = -np.inf
        graph[gone, gone] = 0  # As a root without dependents, it is in no later cycle.
    chosen = arcs[nodes, heads]
    for members, inner, owner in reversed(merged):
        entering = chosen[members[0]]
        chosen[members] = inner
        chosen[owner[entering // size]] = entering
    return list((chosen % size).tolist())


def _cycle(heads: list[int]) -> list[int]:
    """Two or more words that are each other's ancestors, if there are any."""
    reached_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while reached_from[word] < 0:
            reached_from[word] = start
            word = heads[word]
        if reached_from[word] == start and heads[word] != word:
            cycle = [word]
            while (word := heads[word]) != cycle[0]:
                cycle.append(word)
            return cycle
    return []
