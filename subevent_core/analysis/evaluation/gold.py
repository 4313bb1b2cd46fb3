"""The gold documents of an evaluation, and which of mSubEvent's articles training has seen."""

import io
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from subevent_core import limits
from subevent_core.analysis.run import MAX_PAIRS
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import corpora
from subevent_core.formats.corpora.sources import opened
from subevent_core.scoring.protocols import MSUBEVENT, completed, origin

_ARTICLE = re.compile(r"-(\d+)_chunk_\d+")


@dataclass(frozen=True)
class Gold:
    """Annotated documents, each with the named corpus that it is from, if any.

    Attributes:
        implied: How many relations were added because they follow from those that it lists.
    """

    name: str
    documents: tuple[Document, ...]
    corpora: tuple[str | None, ...]
    implied: int = 0

    def __post_init__(self) -> None:
        if not any(document.mentions or document.parsed for document in self.documents):
            raise InputError(
                f"{self.name}: there are no gold mentions or trees to score against. Give "
                "annotated documents, such as JSON Lines, tsvx, brat or CoNLL-U."
            )
        sizes = (len(document.mentions) for document in self.documents)
        limits.check(self.name, sum(n * (n - 1) // 2 for n in sizes), MAX_PAIRS, "pairs")

    @classmethod
    def of(cls, documents: Iterable[Document], name: str = "gold") -> "Gold":
        """Documents that are already read."""
        documents = tuple(documents)
        return cls(name, documents, (None,) * len(documents))._completed()

    @classmethod
    def load(cls, *sources: str) -> "Gold":
        """Files, folders and named corpora, such as `hieve:dev`. `-` is standard input."""
        found = [(source, document) for source in sources for document in read_source(source)]
        named = {s for s in sources if corpora.is_named(s)}
        names = tuple(source if source in named else None for source, _ in found)
        return cls(" ".join(sources), tuple(document for _, document in found), names)._completed()

    def with_language(self, language: str) -> "Gold":
        """The same, with every document taken to be in this language."""
        return replace(self, documents=tuple(replace(d, language=language) for d in self.documents))

    def unseen(self) -> "Gold":
        """Only the mSubEvent chunks whose article has no chunk in the training set."""
        kept = [i for i, seen in enumerate(articles(self.documents)) if seen == "unseen"]
        if not kept:
            raise InputError(
                f"{self.name}: no mSubEvent chunk is from an unseen article. Give dev or test "
                "chunks, and run `subevent data get msubevent` for the training set."
            )
        documents = tuple(self.documents[index] for index in kept)
        return Gold(f"{self.name} (unseen)", documents, tuple(self.corpora[i] for i in kept))

    def _completed(self) -> "Gold":
        documents = tuple(map(completed, self.documents))
        listed, closed = (
            sum(len(d.relations) for d in part) for part in (self.documents, documents)
        )
        return replace(self, documents=documents, implied=closed - listed)


def read_source(source: str) -> list[Document]:
    """The documents of a path, a named corpus, a pipe or standard input."""
    with opened([source], sys.stdin.buffer if source == "-" else io.BytesIO()) as entries:
        return [entry.read() for entry in entries()]


def articles(documents: Sequence[Document]) -> list[str]:
    """For each mSubEvent chunk, "seen" if train has its article or its text, else "unseen".

    Empty for other documents, and for all when the training set is not on this machine.
    """
    ids = [_article(document) for document in documents]
    if not any(ids) or not corpora.installed("msubevent"):
        return [""] * len(ids)
    train = list(corpora.load("msubevent:train"))
    texts = {document.text for document in train}
    known = {(language, _article(d)) for d in train for language in (d.language, None)}
    return [
        id and ("seen" if (d.language, id) in known or d.text in texts else "unseen")
        for d, id in zip(documents, ids, strict=True)
    ]


def _article(document: Document) -> str:
    match = _ARTICLE.search(document.id)
    return match[1] if match and origin(document) == MSUBEVENT else ""
