"""One tree over a whole document: each sentence's root hangs from the root before it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from subevent_core.document import Document


@dataclass(frozen=True)
class DocumentTree:
    """Each word's head (-1 for the document's root) and sentence. Shape (words,)."""

    heads: np.ndarray
    sentences: np.ndarray

    @classmethod
    def of(cls, document: Document) -> "DocumentTree":
        """Link the trees of a parsed document."""
        heads = np.array([-1 if word.head is None else word.head for word in document.words])
        roots = np.flatnonzero(heads < 0)
        heads[roots[1:]] = roots[:-1]
        return cls(heads, np.array([word.sentence for word in document.words]))

    def top(self, span: range) -> int:
        """The word of `span` that is nearest the root: the head of a mention."""
        return span[0] if len(span) == 1 else min(span, key=self._depth)

    def span(self, first: int, last: int) -> range:
        """The words of the sentences `first` to `last`, which are a tree of their own."""
        return range(*np.searchsorted(self.sentences, [first, last + 1]))

    def walk(self, sources: np.ndarray, span: range) -> tuple[np.ndarray, np.ndarray]:
        """Walk from each source word to every word of `span`, ignoring the direction of arcs.

        Returns:
            The number of steps, and the next word on the way back to the source (for the source,
            itself). Both have shape (sources, words of the span) and count from the span's start.
        """
        heads = self.heads[span.start : span.stop] - span.start
        words = np.flatnonzero(heads >= 0)
        arcs = csr_array((np.ones(len(words)), (words, heads[words])), shape=(len(span),) * 2)
        sources = sources - span.start
        steps, back = dijkstra(arcs, directed=False, indices=sources, return_predecessors=True)
        back[np.arange(len(sources)), sources] = sources
        return steps.astype(np.int32), back

    def _depth(self, word: int) -> int:
        depth = 0
        while (word := self.heads[word]) >= 0:
            depth += 1
        return depth
