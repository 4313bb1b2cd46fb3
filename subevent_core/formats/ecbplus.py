"""An article in ECB+'s XML, with its event mentions and the events that they name."""

import re
from collections.abc import Collection
from xml.etree.ElementTree import Element

from subevent_core.document import Document, Mention, Word
from subevent_core.errors import InputError

#: The topic, the article's number and the subtopic.
_NAME = re.compile(r"(\d+)_\d+(ecb(?:plus)?)")


def parse(root: Element, id: str, sentences: Collection[str] | None = None) -> Document:
    """An article's event mentions with their clusters, in all or some of its numbered sentences."""
    if root.find("token") is None or root.find("Markables/EVENT_MENTION") is not None:
        raise InputError("this XML is not ECB+'s, which has <token> and <ACTION_...> elements.")
    text, numbers, words = "", dict[str | None, int](), dict[str | None, Word]()
    for token in root.iter("token"):
        sentence, form = token.get("sentence"), (token.text or "").strip()
        if form and (sentences is None or sentence in sentences):
            text += "" if not text else " " if sentence in numbers else "\n"
            number = numbers.setdefault(sentence, len(numbers))
            words[token.get("t_id")] = Word(form, len(text), len(text + form), number)
            text += form
    clusters = {
        source.get("m_id"): _cluster(link, id)
        for link in root.iterfind("Relations/*")
        for source in link.iter("source")
    }
    mentions = []
    for mark in root.iterfind("Markables/*"):
        anchors = (anchor.get("t_id") for anchor in mark.iter("token_anchor"))
        if "ACTION" in mark.tag and (own := [words[a] for a in anchors if a in words]):
            start, end = min(word.start for word in own), max(word.end for word in own)
            name = mark.get("m_id")
            mentions.append(Mention(f"e{name}", start, end, text[start:end], clusters.get(name)))
    named = _NAME.fullmatch(root.get("doc_name", "").removesuffix(".xml") or id)
    topic = named[1] + named[2] if named else None
    return Document(id, text, "en", tuple(words.values()), topic=topic).annotated(mentions)


def _cluster(link: Element, article: str) -> str:
    return link.get("note") or f"{article}:{link.get('r_id')}"
