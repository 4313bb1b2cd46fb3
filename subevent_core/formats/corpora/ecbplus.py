"""ECB+: English news with cross-document event identity."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats.ecbplus import parse
from subevent_core.formats.io import encoding, markup

#: The usual split, after Cybulska and Vossen (2015). Other topics are for training.
HELD_OUT = {"dev": (2, 5, 12, 18, 21, 23, 34, 35), "test": tuple(range(36, 46))}


def load(folder: Path, split: str, *, whole: bool = False) -> Iterator[Document]:
    """The checked sentences of each article of a split. A topic is a subtopic, such as `1ecb`.

    Args:
        whole: Keep the other sentences too, whose mentions were not checked.
    """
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
                document = parse(markup.parse(data), file.stem, None if whole else sentences)
            if document.words:  # The list names a few sentences that do not exist.
                yield replace(document, topic=f"{topic}{name.lstrip('0123456789')}")
