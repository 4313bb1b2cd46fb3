"""The pipeline, from a text to its relations and the reasons for them."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from cachetools import LRUCache
from torch import Tensor

from subevent_core import limits
from subevent_core.document import LABELS, LANGUAGES, PROTOCOLS, Document, mirrored
from subevent_core.encoder.attention import Attention, AttentionEncoder
from subevent_core.encoder.hub import Progress
from subevent_core.encoder.pool import EncoderPool, Layers, select, union
from subevent_core.encoder.words import WordEncoder, text_key
from subevent_core.errors import InputError, ModelError
from subevent_core.mentions.detector import TriggerDetector
from subevent_core.nn import models
from subevent_core.nn.hardware import choose_device, choose_dtype
from subevent_core.subevents.alignment import Alignment, WhatIf, align
from subevent_core.subevents.decoding import OperatingPoint, decode
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.pairs import ALL_PAIRS_UP_TO, REACH, Layout, scored_pairs
from subevent_core.subevents.scoring import PairScorer, PairScores
from subevent_core.syntax import language as languages
from subevent_core.syntax.parser import Parser
from subevent_core.syntax.trankit.parser import Trankit
from subevent_core.syntax.words import with_words

T = TypeVar("T")
_CACHED_WORDS = 30_000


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
        self.head = RelationHead.load(models.head_file(model, "relations")).to(self.device)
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
        self._recent: dict[str, LRUCache[Hashable, Any]] = {}
        self._lock = threading.Lock()

    @cached_property
    def path_only_head(self) -> RelationHead:
        """The head that was trained as `head` was, but on the dependency path alone."""
        path = models.head_file(self.model, "relations").with_stem("path_only")
        if not path.exists():
            raise ModelError(
                f"{self.model} has no path-only head. Train it again with "
                "name=path_only model.pruning.keep=path."
            )
        return RelationHead.load(path).to(self.device)

    def parse(self, text: str | Document, *, language: str | None = None) -> Document:
        """The document with new trees over its words."""
        document = self._words(text, language)
        if self._trankit:
            return self._trankit.parse(document)
        return self.parser.parse(document, self._vectors(document, self.parser.config.encoders))

    def prepare(self, text: str | Document, *, language: str | None = None) -> Document:
        """The document with its language, words, trees and mentions, and no relations."""
        document = self._words(text, language)
        return self._remember("prepared", document, document, lambda: self._prepared(document))

    def scores(
        self,
        text: str | Document,
        *,
        language: str | None = None,
        protocol: str = "all-pairs",
        path_only: bool = False,
    ) -> PairScores:
        """The probabilities of every scored pair, before decoding, and its label after."""
        document = self.prepare(text, language=language)
        scorer, point = self._scorer(document, protocol, path_only)

        def compute() -> PairScores:
            pairs = scored_pairs(len(document.mentions))
            scores, counts = self._remember("raw", scorer, document, lambda: scorer.score(pairs))
            probabilities = point.probabilities(scores)
            labels = decode(pairs, probabilities, point)
            return PairScores(document, pairs, probabilities, labels, *counts)

        return self._remember("scores", (scorer, protocol), document, compute)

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
    ) -> Alignment:
        """What the model computed for the two mentions with these ids, in either order."""
        document = self.prepare(text)
        given = [document.mentions.index(document.mention(id)) for id in (source, target)]
        if source == target:
            raise InputError(f'{document.id}: "{source}" is named twice. Name two mentions.')
        scorer, point = self._scorer(document, protocol, path_only)
        pair = min(given), max(given)
        found = align(scorer, pair, point, what_if or WhatIf())
        if found.what_if == WhatIf():
            scores = self.scores(document, protocol=protocol, path_only=path_only)
            for label in scores.labels[np.all(scores.pairs == pair, axis=1)]:
                found = replace(found, label=LABELS[label])
        if given[0] < given[1]:
            return found
        return replace(
            found,
            source=found.target,
            target=found.source,
            label=mirrored(found.label),
            probabilities={label: found.probabilities[mirrored(label)] for label in LABELS},
            steps=found.steps[::-1],
        )

    def _words(self, text: str | Document, language: str | None) -> Document:
        document = Document("text", text) if isinstance(text, str) else text
        if language:
            document = replace(document, language=languages.code(language))
        limits.check(document.id, len(document.text), limits.MAX_CHARACTERS, "characters")
        limits.check(document.id, len(document.mentions), limits.MAX_MENTIONS, "mentions")
        document = with_words(document)
        limits.check(document.id, len(document.words), limits.MAX_WORDS, "words")
        return replace(document, labelled_by=None)

    def _prepared(self, document: Document) -> Document:
        if not document.parsed:
            document = self.parse(document)
        if document.marked or document.mentions:
            document = document.annotated(document.mentions)
        else:
            vectors = self._vectors(document, self.detector.config.encoders)
            document = self.detector.detect(document, vectors)
        limits.check(document.id, len(document.mentions), limits.MAX_MENTIONS, "mentions")
        return replace(document, notes=self._notes(document))

    def _notes(self, document: Document) -> tuple[str, ...]:
        notes = []
        trained = set(self.head.config.languages)
        if document.language not in trained:
            names = ", ".join(LANGUAGES.get(code, code) for code in sorted(trained))
            notes.append(
                f'The language is "{document.language}", which this model was not trained on '
                f"({names}). Expect more errors."
            )
        if not document.mentions:
            notes.append("No events were found in this text.")
        if len(document.mentions) > ALL_PAIRS_UP_TO:
            notes.append(
                f"With more than {ALL_PAIRS_UP_TO} mentions, each is compared only with the next "
                f"{REACH}. Pairs further apart were not scored and are not listed."
            )
        return tuple(notes)

    def _vectors(self, document: Document, layers: Layers) -> Tensor:
        wanted = union([self.layers, layers])
        key = tuple(text_key(document.words)), repr(wanted)
        vectors = self._remember(
            "vectors", key, document, lambda: self.encoders.encode(document.words, wanted)
        )
        return select(vectors, layers)

    def _attended(self, document: Document, layers: Layers) -> tuple[Tensor, tuple[Attention, ...]]:
        events = tuple(Layout(document).events.tolist())
        attend = partial(self.encoders.attend, document.words, layers, events)
        key = tuple(text_key(document.words)), events, repr(layers)
        return self._remember("attention", key, document, attend)

    def _scorer(
        self, document: Document, protocol: str, path_only: bool
    ) -> tuple[PairScorer, OperatingPoint]:
        if protocol not in PROTOCOLS:
            raise InputError(f'protocol "{protocol}" is unknown. Use {", ".join(PROTOCOLS)}.')
        head = self.path_only_head if path_only else self.head
        point = head.config.points[protocol]

        def build() -> PairScorer:
            layers = head.config.encoders
            if not head.config.attention:
                return PairScorer(head, document, self._vectors(document, layers), point.output)
            vectors, attention = self._attended(document, layers)
            return PairScorer(head, document, vectors, point.output, attention)

        return self._remember("scorer", (document, head, point.output), document, build), point

    def _remember(
        self, kind: str, key: Hashable, document: Document, compute: Callable[[], T]
    ) -> T:
        """`compute()`, or its earlier result. The oldest go once too many words are held."""
        with self._lock:
            cache = self._recent.setdefault(kind, LRUCache(_CACHED_WORDS, lambda entry: entry[1]))
            entry: tuple[T, int] | None = cache.get(key)
        if entry is None:
            with torch.no_grad():
                entry = compute(), min(len(document.words) + 200, _CACHED_WORDS)
            with self._lock:
                cache[key] = entry
        return entry[0]
