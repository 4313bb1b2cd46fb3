"""The last stage of the pipeline: the pairs of one prepared document."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from subevent_core.document import Document
from subevent_core.encoder.pool import Encodings
from subevent_core.limits import LONG_WORDS
from subevent_core.subevents.decoding import OperatingPoint, decode
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.pairs import Layout
from subevent_core.subevents.scoring import PairScorer, PairScores
from subevent_core.subevents.shortlist import Shortlist
from subevent_core.syntax.correction import check_word

#: Copies of a short text share a pass of the encoder, up to this many words in all.
_PASS_WORDS = 300


class Work:
    """A prepared document, with the scores that heads have given its pairs so far."""

    def __init__(self, document: Document, encodings: Encodings, shortlist: Shortlist) -> None:
        self.document, self._encodings, self._shortlist = document, encodings, shortlist
        self._scorers: dict[tuple[RelationHead, str], PairScorer] = {}
        self._raw: dict[PairScorer, tuple[np.ndarray, np.ndarray]] = {}
        self._decoded: dict[tuple[RelationHead, OperatingPoint], PairScores] = {}
        #: For a head, point, pair and what-if: the probabilities with each run of words hidden.
        self.measured: dict[object, dict[range, np.ndarray]] = {}

    @cached_property
    def pairs(self) -> np.ndarray:
        """The pairs that the first pass chose."""
        words, layers = self.document.words, self._shortlist.config.encoders
        return self._shortlist.pairs(self.document, partial(self._encodings.vectors, words, layers))

    def scorer(self, head: RelationHead, output: str) -> PairScorer:
        """`head` with what it reads of this document."""
        if (head, output) not in self._scorers:
            document, layers = self.document, head.config.encoders
            if head.config.attention:
                if len(document.words) > LONG_WORDS:  # No room for the shared vectors as well.
                    _ = self.pairs  # The last stage to read them.
                    self._encodings.forget_vectors()
                events = Layout(document).events.tolist()
                vectors, attention = self._encodings.attend(document.words, layers, events)
            else:
                vectors, attention = self._encodings.vectors(document.words, layers), ()
            self._scorers[head, output] = PairScorer(head, document, vectors, output, attention)
        return self._scorers[head, output]

    def hiding(
        self, head: RelationHead, output: str, hidden: Sequence[Collection[int]]
    ) -> Iterator[PairScorer]:
        """`head` with what it reads when each of these sets of words is hidden from the encoder."""
        document, config = self.document, head.config
        for word in set().union(*hidden):
            check_word(document, word)
        events = Layout(document).events.tolist() if config.attention else None
        step = max(1, _PASS_WORDS // len(document.words))
        for start in range(0, len(hidden), step):
            some = hidden[start : start + step]
            for read in self._encodings.hiding(document.words, config.encoders, events, some):
                yield PairScorer(head, document, read[0], output, read[1])

    def scores(self, head: RelationHead, point: OperatingPoint) -> PairScores:
        """Score, calibrate and decode the pairs. Points with one output share the first step."""
        if (head, point) not in self._decoded:
            scorer, pairs = self.scorer(head, point.output), self.pairs
            if scorer not in self._raw:
                self._raw[scorer] = scorer.score(pairs)
            scores, counts = self._raw[scorer]
            chances = point.probabilities(scores)
            labels = decode(pairs, chances, point)
            self._decoded[head, point] = PairScores(self.document, pairs, chances, labels, *counts)
        return self._decoded[head, point]
