"""MEANTIME in its CoNLL form: articles in four languages with cross-document event chains."""

from collections import defaultdict
from itertools import groupby

from subevent_core.document import Document, Mention, Word
from subevent_core.errors import InputError

_LANGUAGES = {"dutch": "nl", "english": "en", "spanish": "es", "italian": "it"}
_EVENTS = ("OTH", "SPE", "GRA")
#: Only the first sentences of an article are annotated in full.
_ANNOTATED = 6


def parse(content: str) -> list[Document]:
    """The fully annotated start of each article."""
    rows = [line.split("\t") for line in content.splitlines() if line.strip() and line[0] != "#"]
    if not rows:
        raise InputError("this file is empty. Run `subevent data get meantime`.")
    articles = defaultdict(list)
    try:
        for row in rows:
            if int(row[1]) < _ANNOTATED and row[3].strip():
                articles[row[0]].append(row)
        return [_article(name, rows) for name, rows in articles.items()]
    except (ValueError, LookupError):
        raise InputError("a row is damaged. Run `subevent data get meantime`.") from None


def _article(name: str, rows: list[list[str]]) -> Document:
    topic, _, id = name.split("/")
    text, words = "", []
    spans: dict[tuple[int, int], str] = {}
    for number, (_, sentence) in enumerate(groupby(rows, key=lambda row: row[1])):
        opened: dict[str, list[int]] = defaultdict(list)
        for *_, token, chains in sentence:
            words.append(Word(token, len(text), len(text) + len(token), number))
            text += token + " "
            for mark in map(str.strip, chains.split("|")):
                if not (chain := mark.strip("()")).startswith(_EVENTS):
                    continue
                if mark.startswith("("):
                    opened[chain].append(words[-1].start)
                if mark.endswith(")") and opened[chain]:
                    spans[opened[chain].pop(), words[-1].end] = chain
        text = text[:-1] + "\n"
    language = _LANGUAGES[id.rstrip("0123456789")]
    return Document(id, text, language, tuple(words), topic=topic).annotated(
        Mention(f"e{number}", start, end, text[start:end], spans[start, end])
        for number, (start, end) in enumerate(sorted(spans), 1)
    )
