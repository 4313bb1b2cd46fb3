"""ECB+: English news with cross-document event identity."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from subevent_core.document import Document, Mention, Word
from subevent_core.errors import InputError
from subevent_core.formats.io import encoding, markup

#: The usual split, after Cybulska and Vossen (2015). Other topics are for training.
HELD_OUT = {"dev": (2, 5, 12, 18, 21, 23, 34, 35), "test": tuple(range(36, 46))}


def load(folder: Path, split: str) -> Iterator[Document]:
    """The checked sentences of each article of a split. A topic is a subtopic, such as `1ecb`."""
    index = folder / "ECBplus_coreference_sentences.csv"
    content, checked = encoding.content(index), defaultdict(set)
    with encoding.located(str(index)):
        for row in list(csv.reader(encoding.decode(content).splitlines()))[1:]:
            if len(row) != 3 or not row[0].isdecimal():
                raise InputError("a row is damaged. Run `subevent data get ecbplus`.")
            checked[int(row[0]), row[1]].add(row[2].strip())
    for (topic, name), sentences in checked.items():
        if split == next((s for s, topics in HELD_OUT.items() if topic in topics), "train"):
            file = folder / "ECB+" / str(topic) / f"{topic}_{name}.xml"
            data = encoding.content(file)
            with encoding.located(str(file)):
                document = parse(data, file.stem, sentences)
            if document.words:  # The list names a few sentences that do not exist.
                yield replace(document, topic=f"{topic}{name.lstrip('0123456789')}")


def parse(data: bytes, id: str, sentences: Collection[str] | None = None) -> Document:
    """An article's event mentions with their clusters, in all or some of its numbered sentences."""
    root = markup.parse(data)
    if root.find("token") is None:
        raise InputError("there are no tokens. Give an ECB+ article.")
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
    return Document(id, text, "en", tuple(words.values())).annotated(mentions)


def _cluster(link: Element, article: str) -> str:
    return link.get("note") or f"{article}:{link.get('r_id')}"
