"""The pipeline, from a text to its relations and the reasons for them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from subevent_core import limits
from subevent_core.document import LABELS, LANGUAGES, NOREL, PROTOCOLS, Document, mirrored
from subevent_core.encoder.attention import AttentionEncoder
from subevent_core.encoder.hub import Progress
from subevent_core.encoder.pool import EncoderPool, Encodings, union
from subevent_core.encoder.recent import Recent
from subevent_core.encoder.words import WordEncoder
from subevent_core.errors import InputError, ModelError
from subevent_core.formats.annotation.notes import of_reading
from subevent_core.mentions.detector import TriggerDetector
from subevent_core.nn import models
from subevent_core.nn.hardware import choose_device, choose_dtype
from subevent_core.subevents.alignment import Alignment, WhatIf, align, named, probabilities_of
from subevent_core.subevents.decoding import OperatingPoint, decode
from subevent_core.subevents.evidence import gather
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.pairs import Layout
from subevent_core.subevents.scoring import PairScorer, PairScores
from subevent_core.subevents.shortlist import BREADTH, Shortlist
from subevent_core.syntax import language as languages
from subevent_core.syntax.correction import check_word
from subevent_core.syntax.parser import Parser
from subevent_core.syntax.trankit.parser import Trankit
from subevent_core.syntax.words import with_words

#: Copies of a short text share a pass of the encoder, up to this many words in all.
_PASS_WORDS = 300


class Lens:
    """A loaded model. Threads may share it. It remembers its work on recent documents.

    Every method takes a string or a `Document`, and uses the words, trees and mentions that a
    document brings.
    """

    def __init__(
        self,
        model: str | Path = models.DEFAULT,
        *,
        parser: str = "builtin",
        device: str | None = None,
        precision: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.model = str(model)
        self.device = choose_device(device)
        if parser not in models.PARSERS:
            raise InputError(f'parser "{parser}" is unknown. Use {" or ".join(models.PARSERS)}.')
        self._trankit = Trankit(self.device) if parser == "trankit" else None
        self.parser = Parser.load(models.head_file(model, "parser")).to(self.device)
        self.detector = TriggerDetector.load(models.head_file(model, "triggers")).to(self.device)
        self.shortlist = Shortlist.load(models.head_file(model, "shortlist")).to(self.device)
        self.head = RelationHead.load(models.head_file(model, "relations")).to(self.device)
        self._path_only_file = models.head_file(model, "relations").with_stem("path_only")
        # Attention is read once the mentions are known, so such a head has a pass of its own.
        own, attends = self.head.config.encoders, self.head.config.attention
        self.layers = union(
            [self.parser.config.encoders, self.detector.config.encoders, {} if attends else own]
        )
        dtype = choose_dtype(self.device, precision)
        self.encoders = EncoderPool(device=self.device, dtype=dtype, progress=progress)
        for name, layers in self.layers.items():
            self.encoders.get(name, max(layers), WordEncoder)
        for name, layers in own.items() if attends else ():
            self.encoders.get(name, max(layers), AttentionEncoder)
        self._encodings = Encodings(self.encoders, self.layers)
        self._recent = Recent()
        # A text and its own result prepare to the same document, so they share its work.
        self._in_use: WeakValueDictionary[Document, _Work] = WeakValueDictionary()

    @property
    def has_path_only(self) -> bool:
        """Whether the model has a `path_only_head`."""
        return self._path_only_file.exists()

    @cached_property
    def path_only_head(self) -> RelationHead:
        """The head that was trained as `head` was, but on the dependency path alone."""
        if not self.has_path_only:
            raise ModelError(
                f"{self.model} has no path-only head. Train it again with "
                "name=path_only model.pruning.keep=path."
            )
        return RelationHead.load(self._path_only_file).to(self.device)

    def parse(self, text: str | Document, *, language: str | None = None) -> Document:
        """The document with new trees over its words."""
        return self._with_trees(_with_words(text, language))

    def prepare(self, text: str | Document, *, language: str | None = None) -> Document:
        """The document with its language, words, trees and mentions, and no relations."""
        return self._work(text, language).document

    def scores(
        self,
        text: str | Document,
        *,
        language: str | None = None,
        protocol: str = "all-pairs",
        path_only: bool = False,
    ) -> PairScores:
        """The probabilities of every scored pair, before decoding, and its label after."""
        return self._work(text, language).scores(*self._head(protocol, path_only))

    def predict(
        self,
        text: str | Document,
        *,
        language: str | None = None,
        protocol: str = "all-pairs",
        include_norel: bool = False,
    ) -> Document:
        """The document with its event mentions and the relations between them.

        Args:
            language: An ISO 639-1 code, in place of detection.
            protocol: Whose operating point to use: `all-pairs`, `hieve` or `msubevent`.
            include_norel: List unrelated pairs too.
        """
        scores = self.scores(text, language=language, protocol=protocol)
        relations = scores.relations(include_norel=include_norel)
        return replace(scores.document, relations=relations)

    def explain(
        self,
        text: str | Document,
        source: str,
        target: str,
        *,
        what_if: WhatIf | None = None,
        protocol: str = "all-pairs",
        path_only: bool = False,
        evidence: bool = False,
    ) -> Alignment:
        """What the model computed for the two mentions with these ids or words, in either order.

        Args:
            evidence: Also measure which words of the text decide the label. That takes seconds.
        """
        work, what_if = self._work(text, None), what_if or WhatIf()
        document = work.document
        given = [document.mentions.index(named(document, name)) for name in (source, target)]
        if given[0] == given[1]:
            raise InputError(f'{document.id}: "{source}" is named twice. Name two mentions.')
        head, point = self._head(protocol, path_only)
        pair, scorer = (min(given), max(given)), work.scorer(head, point.output)
        if what_if.hide:
            hidden = work.hiding(head, point.output, [what_if.hide])
            scorer = self._recent.get((scorer, what_if.hide), len(document.words), hidden.__next__)
        found = replace(align(scorer, pair, point, what_if), path_only=path_only)
        if found.what_if == WhatIf():
            scores = work.scores(head, point)
            labels = scores.labels[np.all(scores.pairs == pair, axis=1)]
            label = LABELS[labels[0]] if len(labels) else NOREL
            found = replace(found, label=label, scored=bool(len(labels)))
        if given[0] > given[1]:
            found = replace(
                found,
                source=found.target,
                target=found.source,
                label=mirrored(found.label),
                probabilities={label: found.probabilities[mirrored(label)] for label in LABELS},
                steps=found.steps[::-1],
            )
        return self.with_evidence(found) if evidence else found

    def with_evidence(self, alignment: Alignment) -> Alignment:
        """One of this model's alignments with its evidence, measured under its what-if."""
        head = self.path_only_head if alignment.path_only else self.head
        point, mentions = alignment.point, (alignment.source, alignment.target)

        def measure(document: Document, runs: Sequence[range]) -> np.ndarray:
            work, what_if = self._work(document, None), alignment.what_if
            if document is not alignment.document:  # An excerpt counts its words differently.
                what_if = WhatIf(what_if.settings)
            first, second = map(document.mentions.index, mentions)
            pair = min(first, second), max(first, second)
            known = work.measured.setdefault((head, point, pair, what_if), {})
            new = [run for run in runs if run not in known]
            scorers = work.hiding(head, point.output, [what_if.hide.union(run) for run in new])
            for run, scorer in zip(new, scorers, strict=True):
                known[run] = probabilities_of(scorer, pair, point, what_if)
            columns = [LABELS.index(x if first < second else mirrored(x)) for x in LABELS]
            return np.array([known[run][columns] for run in runs])

        found = gather(alignment.document, mentions, alignment.label, measure)
        return replace(alignment, evidence=found)

    def hiding(
        self, text: str | Document, hidden: Sequence[Collection[int]], pairs: np.ndarray
    ) -> np.ndarray:
        """The probabilities of some pairs, with each set of words hidden from the encoder in turn.

        Args:
            pairs: Mention indices in text order. Shape (pairs, 2).

        Returns:
            Shape (sets, pairs, labels).
        """
        head, point = self._head(PROTOCOLS[0], False)
        scorers = self._work(text, None).hiding(head, point.output, hidden)
        return np.array([point.probabilities(scorer.score(pairs)[0]) for scorer in scorers])

    def _head(self, protocol: str, path_only: bool) -> tuple[RelationHead, OperatingPoint]:
        if protocol not in PROTOCOLS:
            raise InputError(f'protocol "{protocol}" is unknown. Use {", ".join(PROTOCOLS)}.')
        head = self.path_only_head if path_only else self.head
        return head, head.config.points[protocol]

    def _work(self, text: str | Document, language: str | None) -> "_Work":
        """The stages before relations, in order: words, trees and mentions."""
        given = _with_words(text, language)

        def prepare() -> _Work:
            document = given
            if not given.parsed:  # A sentence that brings its tree keeps it.
                both = zip(given.words, self._with_trees(given).words, strict=True)
                document = replace(
                    given, words=tuple(own if own.label else new for own, new in both)
                )
            document = self._with_mentions(document)
            document = replace(document, notes=self._notes(document))
            return self._in_use.setdefault(
                document, _Work(document, self._encodings, self.shortlist)
            )

        return self._recent.get(given, len(given.words), prepare)

    def _with_trees(self, document: Document) -> Document:
        if self._trankit:
            return self._trankit.parse(document)
        vectors = self._encodings.vectors(document.words, self.parser.config.encoders)
        return self.parser.parse(document, vectors)

    def _with_mentions(self, document: Document) -> Document:
        if document.marked or document.mentions:
            return document.annotated(document.mentions)
        vectors = self._encodings.vectors(document.words, self.detector.config.encoders)
        document = self.detector.detect(document, vectors)
        limits.check(document.id, len(document.mentions), limits.MAX_MENTIONS, "mentions")
        return document

    def _notes(self, document: Document) -> tuple[str, ...]:
        notes = list(of_reading(document))
        trained = set(self.head.config.languages)
        if document.language not in trained:
            names = ", ".join(LANGUAGES.get(code, code) for code in sorted(trained))
            notes.append(
                f'The language is "{document.language}", which this model was not trained on '
                f"({names}). Expect more errors."
            )
        if not document.mentions:
            notes.append("No events were found in this text.")
        if len(document.mentions) > BREADTH + 1:
            notes.append(
                f"A first pass chose for each mention the {BREADTH} others most likely to be "
                "linked to it. The other pairs count as unrelated, and are not listed."
            )
        return tuple(notes)


class _Work:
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


def _with_words(text: str | Document, language: str | None) -> Document:
    """The input as a document with its language and words, once it is within the limits."""
    document = Document("text", text) if isinstance(text, str) else text
    if language:
        document = replace(document, language=languages.code(language))
    limits.check(document.id, len(document.text), limits.MAX_CHARACTERS, "characters")
    limits.check(document.id, len(document.mentions), limits.MAX_MENTIONS, "mentions")
    document = with_words(document)
    limits.check(document.id, len(document.words), limits.MAX_WORDS, "words")
    return replace(document, labelled_by=None)
