"""The stages between words and relations: trees and mentions, for several documents at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import torch
from torch import Tensor

from subevent_core import limits
from subevent_core.document import LANGUAGES, Document, Mention, Word
from subevent_core.encoder.pool import Encodings, Layers, select
from subevent_core.formats.annotation.notes import of_reading
from subevent_core.mentions.detector import TriggerDetector
from subevent_core.subevents.shortlist import BREADTH
from subevent_core.syntax.parser import Parser
from subevent_core.syntax.trankit.parser import Trankit


@dataclass(frozen=True)
class Stages:
    """The heads that read sentences, and the languages that the relation head was trained on."""

    parser: Parser | Trankit
    detector: TriggerDetector
    languages: tuple[str, ...]

    def prepare(self, documents: Sequence[Document], encodings: Encodings) -> list[Document]:
        """The documents with trees, mentions and notes. What they bring of those is kept."""
        parsed = self.trees([d for d in documents if not d.parsed], encodings)
        documents = [d if d.parsed else _completed(d, next(parsed)) for d in documents]
        detected = self._mentions([d for d in documents if not _marked(d)], encodings)
        documents = [d.annotated(d.mentions) if _marked(d) else next(detected) for d in documents]
        return [replace(document, notes=self._notes(document)) for document in documents]

    def trees(self, documents: Sequence[Document], encodings: Encodings) -> Iterator[Document]:
        """The documents with new trees."""
        if isinstance(self.parser, Trankit):
            yield from map(self.parser.parse, documents)
            return
        words = _read(self.parser.parse, self.parser.config.encoders, documents, encodings).words
        start = 0
        for document in documents:
            found = zip(document.words, words[start : start + len(document.words)], strict=True)
            own = (
                Word(w.text, w.start, w.end, w.sentence, _less(new.head, start), new.label)
                for w, new in found
            )
            yield replace(document, words=tuple(own))
            start += len(document.words)

    def _mentions(self, documents: Sequence[Document], encodings: Encodings) -> Iterator[Document]:
        layers = self.detector.config.encoders
        found = list(reversed(_read(self.detector.detect, layers, documents, encodings).mentions))
        start = 0
        for document in documents:
            own: list[Mention] = []
            while found and found[-1].start < start + len(document.text):
                m = found.pop()
                own.append(Mention(f"e{len(own) + 1}", m.start - start, m.end - start, m.text))
            limits.check(document.id, len(own), limits.MAX_MENTIONS, "mentions")
            yield document.annotated(own)
            start += len(document.text)

    def _notes(self, document: Document) -> tuple[str, ...]:
        notes = list(of_reading(document))
        trained = set(self.languages)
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


def _read(
    head: Callable[[Document, Tensor], Document],
    layers: Layers,
    documents: Sequence[Document],
    encodings: Encodings,
) -> Document:
    """What a head makes of the documents laid end to end, so that their sentences share batches."""
    encoded = encodings.encode_many([document.words for document in documents], layers)
    parts = [select(vectors, layers) for vectors in encoded]
    if len(documents) == 1:
        return head(documents[0], parts[0])
    characters = accumulate((len(d.text) for d in documents), initial=0)
    sentences = accumulate((d.words[-1].sentence + 1 for d in documents), initial=0)
    words = tuple(
        Word(word.text, word.start + offset, word.end + offset, word.sentence + first)
        for document, offset, first in zip(documents, characters, sentences, strict=False)
        for word in document.words
    )
    return head(Document("all", "".join(d.text for d in documents), words=words), torch.cat(parts))


def _less(head: int | None, start: int) -> int | None:
    return None if head is None else head - start


def _marked(document: Document) -> bool:
    return document.marked or bool(document.mentions)


def _completed(given: Document, parsed: Document) -> Document:
    """A sentence that brings its tree keeps it."""
    both = zip(given.words, parsed.words, strict=True)
    return replace(given, words=tuple(own if own.label else new for own, new in both))
