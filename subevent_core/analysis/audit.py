"""Where a run's labels contradict each other: cycles, broken transitivity and clashes."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from subevent_core.analysis.run import Run, remembered

CYCLE, TRANSITIVITY = "Cycle", "Broken transitivity"
SIDES = ("predicted", "gold")


class Audit:
    """The predicted or the gold labels of a run, as graphs over its mentions.

    Attributes:
        problems: For each kind of contradiction, whether each pair has it.
        meanings: Each kind in words.
    """

    def __init__(self, run: Run, side: str) -> None:
        scheme = run.scheme
        self._a, self._b, size = run["a"], run["b"], len(run.mentions)
        down, up, same = (
            scheme.marks((label or "",))[run[side]]
            for label in (*(scheme.directed or (None, None)), scheme.same)
        )

        def graph(forwards: np.ndarray, backwards: np.ndarray) -> sparse.csr_array:
            starts = np.concatenate([self._a[forwards], self._b[backwards]])
            ends = np.concatenate([self._b[forwards], self._a[backwards]])
            return sparse.csr_array((np.ones(len(starts)), (starts, ends)), shape=(size, size))

        holds, equals = graph(down, up), graph(same, same)
        self.problems: dict[str, np.ndarray] = {}
        self.meanings: dict[str, str] = {}
        # Each rule: two steps in a row, and the pairs that already follow it forwards and back.
        self._rules = {}
        if scheme.directed:
            part = connected_components(holds, connection="strong")[1]
            self.problems[CYCLE] = (down | up) & (part[self._a] == part[self._b])
            self.meanings[CYCLE] = "The link lies on a chain by which an event contains itself."
            self._rules[TRANSITIVITY] = [(holds, holds)], down, up
            self.meanings[TRANSITIVITY] = "A contains B and B contains C, but A does not contain C."
        if scheme.directed and scheme.same:
            clash = f"Clash with {scheme.same}"
            self._rules[clash] = [(equals, holds), (holds, equals)], down, up
            self.meanings[clash] = "A and B are one event, but only one of them has the link to C."
        if scheme.same:
            broken = f"{scheme.same} not transitive"
            self._rules[broken] = [(equals, equals)], same, same
            self.meanings[broken] = "A is B and B is C, but A is not C."
        for kind, (chains, forwards, backwards) in self._rules.items():
            implied = sparse.coo_array(sum(first @ second for first, second in chains))
            starts, ends = implied.row.astype(int), implied.col.astype(int)
            pairs = self._a * size + self._b
            self.problems[kind] = (self._a != self._b) & (
                (np.isin(pairs, starts * size + ends) & ~forwards)
                | (np.isin(pairs, ends * size + starts) & ~backwards)
            )

    def through(self, kind: str, row: int) -> int | None:
        """A third mention whose two labels contradict this pair's. None for a cycle."""
        if kind not in self._rules or not self.problems[kind][row]:
            return None
        chains, forwards, backwards = self._rules[kind]
        a, b = int(self._a[row]), int(self._b[row])
        for start, end, followed in ((a, b, forwards[row]), (b, a, backwards[row])):
            for first, second in () if followed else chains:
                for middle in (first[[start]] * second[:, [end]].T).nonzero()[1]:
                    return int(middle)
        return None


@remembered
def audit(run: Run, side: str = "predicted") -> Audit:
    """The audit of one of `SIDES`."""
    return Audit(run, side)
