"""The bundled Dutch corpus: original articles, model-labelled, with inline event codes.

`[A1 words]` is a mention of the event A1. Equal codes are one event, and a code that extends
another (A, A1, A11) is a part of it. A topic's heading lists its hard pairs.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from subevent_core import paths
from subevent_core.coreference import data
from subevent_core.coreference.models import lexical
from subevent_core.document import Document, Mention
from subevent_core.errors import InputError
from subevent_core.subevents.pairs import all_pairs
from subevent_core.syntax.words import with_words

FILE = paths.ASSETS / "dutch" / "corpus.txt"
OUTLINES = paths.PROJECT / "train" / "dutch" / "outlines.txt"
HARD_CASES = (
    "identity without shared words",
    "cause that is no part",
    "same kind, other time or place",
    "siblings under one whole",
)
_MENTION = re.compile(r"\[([A-Z]\d*) ([^][]+)\]")


@dataclass(frozen=True)
class Story:
    """A topic's articles. A mention's `cluster` is the topic's name, a colon and its code."""

    name: str
    articles: tuple[Document, ...]
    listed: dict[str, set[frozenset[str]]]

    @cached_property
    def topic(self) -> data.Topic:
        """Every pair of its mentions, with the hard cases marked."""
        spans = [span for article in self.articles for span in data.spans_of(article)]
        codes = [str(m.cluster).partition(":")[2] for a in self.articles for m in a.mentions]
        pairs = all_pairs(len(codes))
        both = [(codes[a], codes[b]) for a, b in pairs]
        gold = np.array([relation(*pair) for pair in both])
        shared = lexical.similarities([span.text for span in spans], pairs)[:, 0] > 0
        marks = (
            (gold == data.IDENTICAL) & ~shared,
            [frozenset(pair) in self.listed["cause"] for pair in both],
            [frozenset(pair) in self.listed["kind"] for pair in both],
            [a != b and a[:-1] == b[:-1] != "" for a, b in both],
        )
        hard = dict(zip(HARD_CASES, map(np.array, marks), strict=True))
        return data.Topic(self.name, spans, pairs, gold, hard)


def relation(a: str, b: str) -> int:
    """The class of two event codes."""
    if a == b:
        return data.IDENTICAL
    return data.FIRST if b.startswith(a) else data.SECOND if a.startswith(b) else data.APART


def stories(split: str | None = None) -> list[Story]:
    """The topics of `train`, `dev` or `test`, or all of them."""
    found = _stories()
    splits = data.split_names(story.name for story in found)
    return [story for story in found if split in (None, splits[story.name])]


def named(source: str) -> list[data.Topic] | None:
    """The topics of `dutch`, `dutch:SPLIT` or `dutch:outlines`. None for any other source."""
    name, _, part = source.partition(":")
    if name != "dutch" or Path(source).exists():
        return None
    if part not in ("", "outlines", *data.SPLITS):
        raise InputError(f"{source}: no such part of dutch. Use train, dev, test or outlines.")
    return outlines() if part == "outlines" else [story.topic for story in stories(part or None)]


def outlines() -> list[data.Topic]:
    """More topics for training, which list their mentions and have no articles."""
    topics = []
    for number, line in enumerate(OUTLINES.read_text("utf-8").splitlines(), 1):
        if not line.startswith("%"):
            events = [event.split(" ", 1) for event in line.split("; ")]
            found = [(code, text) for code, texts in events for text in texts.split(" / ")]
            pairs = all_pairs(len(found))
            gold = np.array([relation(found[a][0], found[b][0]) for a, b in pairs])
            spans = [data.Excerpt(text) for _, text in found]
            topics.append(data.Topic(f"outline-{number}", spans, pairs, gold))
    return topics


@cache
def _stories() -> list[Story]:
    return [_story(block) for block in FILE.read_text("utf-8").split("\n# ")[1:]]


def _story(block: str) -> Story:
    heading, *lines = block.strip().splitlines()
    name, *lists = (part.split() for part in heading.split("|"))
    listed = {"cause": set[frozenset[str]](), "kind": set[frozenset[str]]()}
    listed |= {kind: {frozenset(pair.split("-")) for pair in pairs} for kind, *pairs in lists}
    articles = (_article(name[0], number, line) for number, line in enumerate(lines, 1))
    return Story(name[0], tuple(articles), listed)


def _article(topic: str, number: int, line: str) -> Document:
    text, *rest = _MENTION.split(line)
    mentions: list[Mention] = []
    for code, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        id = f"e{len(mentions) + 1}"
        mentions.append(Mention(id, len(text), len(text + words), words, f"{topic}:{code}"))
        text += words + after
    document = Document(f"{topic}-{number}", text, "nl", topic=topic, labelled_by="model")
    return with_words(document.annotated(mentions))
