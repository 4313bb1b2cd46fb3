"""The corpus `real`: our labels on published articles. We hold offsets, and never the texts."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256

import msgspec

from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats.annotation import shorthand
from subevent_core.formats.corpora.minimal import FOLDER, MinimalPair

#: Gives the documents of a named corpus.
Load = Callable[[str], Iterable[Document]]
_WIKIPEDIA_TITLE = re.compile(r"\A\+\+(.*)\+\+\.\n")


class _Edit(msgspec.Struct):
    """Words to put in place of others, which part the mentions in `pair` and leave `links`."""

    kind: str
    patches: list[tuple[int, int, str]]
    pair: tuple[int, int]
    links: str


class _Labels(msgspec.Struct):
    """The labels of the text `id` in the corpus `source`. Mentions are numbered from 1."""

    source: str
    id: str
    split: str
    language: str
    sha256: str
    mentions: list[tuple[int, int]]
    links: str
    edit: _Edit | None = None


def documents(part: str, split: str, load: Load) -> Iterator[Document]:
    """The labelled articles of a split, in one language or all."""
    return (document for _, document in _articles(part, split, load))


def edits(part: str, split: str, load: Load) -> Iterator[MinimalPair]:
    """Articles beside a version in which a few words take an event out of its whole."""
    for labels, linked in _articles(part, split, load):
        if edit := labels.edit:
            text, mentions = linked.text, dict(enumerate(labels.mentions, 1))
            for start, end, words in reversed(edit.patches):
                text, shift = text[:start] + words + text[end:], len(words) - (end - start)
                later = {n: span for n, span in mentions.items() if span[0] >= end}
                mentions |= {n: (a + shift, b + shift) for n, (a, b) in later.items()}
            blank = replace(linked, id=f"{linked.id}-apart", text=text, mentions=(), relations=())
            apart = shorthand.labelled(blank, mentions, edit.links)
            yield MinimalPair(edit.kind, linked, apart, *(f"e{n}" for n in edit.pair))


def _articles(part: str, split: str, load: Load) -> Iterator[tuple[_Labels, Document]]:
    @cache
    def texts(source: str) -> dict[str, str]:
        return {d.id: _WIKIPEDIA_TITLE.sub(r"\1\n\n", d.text) for d in load(source)}

    for labels in msgspec.json.Decoder(_Labels).decode_lines((FOLDER / "real.jsonl").read_bytes()):
        if labels.split == split and part in ("", labels.language):
            text = texts(labels.source).get(labels.id, "")
            corpus, name, *_ = labels.source.split(":")
            if sha256(text.encode()).hexdigest() != labels.sha256:
                raise InputError(
                    f'{labels.source}: the text "{labels.id}" is missing or not the one that was '
                    f"labelled. Move the folder away and run `subevent data get {corpus}`."
                )
            topic = name.partition("-")[0] if corpus == "texts" else corpus
            id = f"{topic}-{labels.language}-{labels.id.rpartition('/')[2]}"
            document = Document(id, text, labels.language, topic=topic, labelled_by="model")
            mentions = dict(enumerate(labels.mentions, 1))
            yield labels, shorthand.labelled(document, mentions, labels.links)
