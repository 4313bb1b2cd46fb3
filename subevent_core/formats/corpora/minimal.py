"""Minimal pairs: one text in two versions, in which a few words decide whether two events link.

A line of a file is `kind ## text ## links ## links`. In the text, `{during||before}` gives the
words of each version and `[storm:1]` marks a mention. Mentions 1 and 2 are the tested pair.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from subevent_core import paths
from subevent_core.document import LANGUAGES, Document
from subevent_core.formats.annotation import shorthand

FOLDER = paths.PROJECT / "train" / "labels"
_CHOICE = re.compile(r"\{(.*?)\|\|(.*?)\}")
_MENTION = re.compile(r"\[([^\]]+):(\d+)\]")
_SPARE_SPACE = re.compile(r"^ +| +(?=[ ,.;:?!،۔]|$)")


@dataclass(frozen=True)
class MinimalPair:
    """Two versions of a text, with the same mention ids.

    Attributes:
        kind: The kind of cue that differs, such as `before` or `place`.
        linked: The version in which `source` holds `target`, or is the same event.
        apart: The version in which they are unrelated.
    """

    kind: str
    linked: Document
    apart: Document
    source: str
    target: str

    @property
    def versions(self) -> tuple[Document, Document]:
        return self.linked, self.apart


def written(name: str, part: str, split: str) -> Iterator[MinimalPair]:
    """The pairs of `minimal` or `behaviour` that were written for it, in one language or all."""
    for language in LANGUAGES:
        file = FOLDER / name / f"{split}-{language}.txt"
        if part in ("", language) and file.exists():
            for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
                yield parse(line, f"{file.stem}-{number:04}", language)


def parse(line: str, id: str, language: str) -> MinimalPair:
    """The pair on one line."""
    kind, marked, *links = (field.strip() for field in line.split("##"))
    versions = []
    for side, name in enumerate(("linked", "apart")):
        text, mentions = _unmarked(_SPARE_SPACE.sub("", _CHOICE.sub(rf"\{side + 1}", marked)))
        document = Document(f"{id}-{name}", text, language, topic=kind, labelled_by="model")
        versions.append(shorthand.labelled(document, mentions, links[side].strip("-")))
    return MinimalPair(kind, versions[0], versions[1], "e1", "e2")


def _unmarked(marked: str) -> tuple[str, shorthand.Offsets]:
    mentions, removed = {}, 0
    for match in _MENTION.finditer(marked):
        start = match.start() - removed
        mentions[int(match[2])] = start, start + len(match[1])
        removed += len(match[0]) - len(match[1])
    return _MENTION.sub(r"\1", marked), mentions
