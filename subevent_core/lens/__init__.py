"""The pipeline, from a text to its relations and the reasons for them."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal, overload
from weakref import WeakValueDictionary

import numpy as np

from subevent_core.document import LABELS, NOREL, PROTOCOLS, Document, mirrored
from subevent_core.encoder import tqdm
from subevent_core.encoder.attention import AttentionEncoder
from subevent_core.encoder.hub import Progress
from subevent_core.encoder.pool import EncoderPool, Encodings, union
from subevent_core.encoder.recent import Recent
from subevent_core.encoder.words import WordEncoder
from subevent_core.errors import InputError, ModelError
from subevent_core.lens import inputs
from subevent_core.lens.stages import Stages
from subevent_core.lens.work import Work
from subevent_core.limits import LONG_WORDS
from subevent_core.mentions.detector import TriggerDetector
from subevent_core.nn import models
from subevent_core.nn.hardware import choose_device, choose_dtype, portions
from subevent_core.subevents.alignment import Alignment, WhatIf, align, named, probabilities_of
from subevent_core.subevents.decoding import OperatingPoint
from subevent_core.subevents.evidence import gather
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.pairs import Layout
from subevent_core.subevents.scoring import PairScores
from subevent_core.subevents.shortlist import Shortlist
from subevent_core.syntax import language as languages
from subevent_core.syntax.parser import Parser
from subevent_core.syntax.trankit.parser import Trankit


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
        chosen = choose_device(device)
        dtype = choose_dtype(chosen, precision)
        self.encoders = EncoderPool(device=chosen, dtype=dtype, progress=progress)
        self.device, self._portions = self.encoders.device, portions(chosen)
        if parser not in models.PARSERS:
            raise InputError(f'parser "{parser}" is unknown. Use {" or ".join(models.PARSERS)}.')
        trankit = Trankit(self.device) if parser == "trankit" else None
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
        languages.preload()
        for name, layers in self.layers.items():
            self.encoders.get(name, max(layers), WordEncoder)
        for name, layers in own.items() if attends else ():
            self.encoders.get(name, max(layers), AttentionEncoder)
        self._stages = Stages(trankit or self.parser, self.detector, self.head.config.languages)
        self._encodings = Encodings(self.encoders, self.layers)
        self._recent = Recent()
        # A text and its own result prepare to the same document, so they share its work.
        self._in_use: WeakValueDictionary[Document, Work] = WeakValueDictionary()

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
        return next(self._stages.trees([inputs.accepted(text, language)], self._encodings))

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
        return _result(self.scores(text, language=language, protocol=protocol), include_norel)

    @overload
    def predict_many(
        self,
        texts: Iterable[str | Document],
        *,
        language: str | None = ...,
        protocol: str = ...,
        include_norel: bool = ...,
        progress: bool = ...,
        return_errors: Literal[False] = ...,
    ) -> Iterator[Document]: ...

    @overload
    def predict_many(
        self,
        texts: Iterable[str | Document],
        *,
        language: str | None = ...,
        protocol: str = ...,
        include_norel: bool = ...,
        progress: bool = ...,
        return_errors: Literal[True],
    ) -> Iterator[Document | InputError]: ...

    def predict_many(
        self,
        texts: Iterable[str | Document],
        *,
        language: str | None = None,
        protocol: str = "all-pairs",
        include_norel: bool = False,
        progress: bool = True,
        return_errors: bool = False,
    ) -> Iterator[Document | InputError]:
        """What `predict` gives for each text, in order. Short texts are encoded together.

        Args:
            texts: A list, a generator or a pandas column, which is read a little ahead.
            progress: Draw a bar on standard error, if the work takes over a second.
            return_errors: Give a bad text's `InputError` in its place, instead of raising it.
        """
        inputs.check_many(texts)
        head, point = self._head(protocol, False)
        code = languages.code(language) if language else None
        total = len(texts) if isinstance(texts, Sized) else None

        def results() -> Iterator[Document | InputError]:
            groups = inputs.groups(texts, code, padded=self._portions.padded)
            found = (scores for group in groups for scores in self._together(group, head, point))
            with tqdm(found, total=total, unit="doc", delay=1, disable=not progress) as counted:
                for index, scores in enumerate(counted):
                    if isinstance(scores, PairScores):
                        yield _result(scores, include_norel)
                    elif return_errors:
                        yield scores
                    else:
                        cause = str(scores).removeprefix("text: ")
                        raise InputError(f"the text at position {index}: {cause}")

        return results()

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

    def _work(self, text: str | Document, language: str | None) -> Work:
        """The text with its words, trees and mentions, and what is known of its pairs so far."""
        given = inputs.accepted(text, language)

        def prepare() -> Work:
            [document] = self._stages.prepare([given], self._encodings)
            return self._in_use.setdefault(
                document, Work(document, self._encodings, self.shortlist)
            )

        return self._recent.get(given, len(given.words), prepare)

    def _together(
        self, group: list[Document | InputError], head: RelationHead, point: OperatingPoint
    ) -> list[PairScores | InputError]:
        """Score a group. It has a memory of its own, so that it drives out no recent text."""
        encodings = Encodings(self.encoders, self.layers, keep_all=True)
        try:
            given = [item for item in group if isinstance(item, Document)]
            documents = self._stages.prepare(given, encodings)
            short = [document for document in documents if len(document.words) <= LONG_WORDS]
            texts, layers = [document.words for document in short], head.config.encoders
            if head.config.attention:
                encodings.attend_many(texts, layers, [Layout(d).events.tolist() for d in short])
            else:
                encodings.encode_many(texts, layers)
            found = (Work(d, encodings, self.shortlist).scores(head, point) for d in documents)
            return [next(found) if isinstance(item, Document) else item for item in group]
        except InputError as error:
            if len(group) == 1:
                return [error]
        halves = group[: len(group) // 2], group[len(group) // 2 :]  # To find the bad one.
        return [result for half in halves for result in self._together(half, head, point)]


def _result(scores: PairScores, include_norel: bool) -> Document:
    return replace(scores.document, relations=scores.relations(include_norel=include_norel))
