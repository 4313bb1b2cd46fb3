"""Trankit (Nguyen et al., 2021) as the dependency parser, over our own words and sentences."""

from dataclasses import replace
from typing import TYPE_CHECKING

from subevent_core.document import Document, Word
from subevent_core.encoder import hub
from subevent_core.errors import InputError, ModelError
from subevent_core.formats.annotation.trees import check_tree
from subevent_core.normalise import normalise
from subevent_core.syntax.correction import UNSPECIFIED
from subevent_core.syntax.trankit import files
from subevent_core.syntax.trankit.process import Part, Refused, Worker

if TYPE_CHECKING:
    import torch

#: Trankit judges a longer word, such as an address, by its start.
MAX_WORD_CHARACTERS = 64


class Trankit:
    """Trankit in a process of its own, which starts with the first parse. Threads may share it.

    Raises:
        ModelError: Trankit is not set up.
    """

    def __init__(self, device: "torch.device") -> None:
        if not (files.packages().is_dir() and files.languages()):
            raise ModelError(
                f"Trankit is not set up. Run `{files.SETUP} en`, with the codes of your languages."
            )
        self._cache = files.cache()
        self._worker = Worker(hub.fetch(files.ENCODER), str(device))

    def parse(self, document: Document) -> Document:
        """The document, which has its language and words, with a tree over each sentence."""
        language, spans = document.language or "", document.sentences()
        if not spans:
            return document
        if not files.folder(language, self._cache).is_dir():
            raise ModelError(
                f'{document.id}: Trankit is not set up for the language "{language}". '
                f"Run `{files.SETUP} {language}`, or name the language if that is the wrong one."
            )
        sentences = [[_form(document.words[index]) for index in span] for span in spans]
        try:
            trees = self._worker.parse(language, sentences, self._cache)
            arcs = [
                arc for span, parts in zip(spans, trees, strict=True) for arc in _join(parts, span)
            ]
        except Refused as error:
            raise ModelError(
                f"{document.id}: Trankit could not parse this ({error}). "
                f"If its files are damaged, run `{files.SETUP} {language} --force`."
            ) from None
        words = (
            replace(word, head=head, label=label)
            for word, (head, label) in zip(document.words, arcs, strict=True)
        )
        return replace(document, words=tuple(words))

    def close(self) -> None:
        """End Trankit's process now rather than with this object. A later parse starts another."""
        self._worker.close()


def _form(word: Word) -> str:
    """The word as Trankit sees it. A hyphen is its own stand-in for a word with no pieces."""
    return normalise(word.text).strip()[:MAX_WORD_CHARACTERS] or "-"


def _join(parts: list[Part], span: range) -> list[tuple[int | None, str]]:
    """The heads and labels of one sentence. Later parts hang from the root of the first."""
    arcs: list[tuple[int | None, str]] = []
    root = None
    for part in parts:
        try:
            check_tree([head - 1 if head else None for head, _ in part])
        except InputError:
            raise Refused("its heads do not form a tree") from None
        start = span.start + len(arcs)
        for index, (head, label) in enumerate(part, start):
            if head:
                arcs.append((start + head - 1, UNSPECIFIED if label in ("root", "_") else label))
            elif root is None:
                root = index
                arcs.append((None, "root"))
            else:
                arcs.append((root, UNSPECIFIED))
    return arcs
