"""What `subevent corefer` and its page are given: articles, or pairs of mentions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO

from subevent_core import formats, limits
from subevent_core.coreference import data, dutch
from subevent_core.coreference.graph import check_size
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import pairs as pair_tables
from subevent_core.formats.corpora.sources import opened
from subevent_core.formats.io import encoding
from subevent_core.formats.pairs import LABELS, Pair


@dataclass(frozen=True)
class Given:
    """Articles, or else rows. `topic` holds the same pairs as `rows`, as the models read them."""

    name: str
    articles: Sequence[Document]
    rows: Sequence[Pair]
    topic: data.Topic
    model_labelled: bool = False


def of_rows(name: str, rows: Sequence[Pair]) -> Given:
    """The pairs of a table."""
    return Given(name, (), rows, data.from_rows(rows))


def of_articles(name: str, articles: Sequence[Document]) -> Given:
    """A collection of articles."""
    return Given(name, articles, (), data.from_rows(()))


def of_corpus(name: str, topics: Sequence[data.Topic]) -> Given:
    """The pairs of the bundled corpus, whose mentions know their articles."""
    wholes, rows = {data.FIRST: "a", data.SECOND: "b"}, []
    for topic in topics:
        for (first, second), gold in zip(topic.pairs, topic.gold, strict=True):
            a, b, label = topic.spans[first], topic.spans[second], LABELS[data.THREE_WAY[gold]]
            rows.append(
                Pair(a.text, b.text, a.context, b.context, label, wholes.get(gold), topic.name)
            )
    return Given(name, (), rows, data.joined(topics), model_labelled=True)


def read(sources: Sequence[str], stdin: IO[bytes], *, labelled: bool = False) -> Given:
    """Files, folders, named corpora or `-`. With `labelled`, every row must have a label."""
    name = ", ".join(sources)
    if len(sources) == 1 and (topics := dutch.named(sources[0])):
        return of_corpus(name, topics)
    piped = stdin.read(limits.MAX_FILE_BYTES + 1) if "-" in sources else b""
    found = []
    for source in sources:
        if source == "-" or Path(source).is_file():
            content = piped if source == "-" else encoding.content(source)
            found.append(_rows(content, "standard input" if source == "-" else source, labelled))
    if any(found):
        return _joined(name, found, len(sources))
    articles, size = [], 0
    with opened(sources, BytesIO(piped)) as entries:
        for entry in entries():
            articles.append(entry.read())
            size += len(articles[-1].text)
            check_size(name, articles=len(articles), characters=size)
    return of_articles(name, articles)


def read_uploads(uploads: Mapping[str, bytes]) -> Given:
    """Uploaded files, by name."""
    name = ", ".join(uploads)
    if any(found := [_rows(content, own, False) for own, content in uploads.items()]):
        return _joined(name, found, len(uploads))
    return of_articles(name, formats.read_uploads(uploads))


def _rows(content: bytes, name: str, labelled: bool) -> list[Pair]:
    wanted = pair_tables.is_table(content, name)
    return pair_tables.read_bytes(content, name, labelled=labelled) if wanted else []


def _joined(name: str, found: Sequence[list[Pair]], sources: int) -> Given:
    if sum(map(bool, found)) < sources:
        raise InputError(f"{name}: these are both pair tables and articles. Give one kind.")
    return of_rows(name, [row for rows in found for row in rows])
