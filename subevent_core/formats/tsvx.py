"""The `.tsvx` files of HiEve, IC and mSubEvent."""

import re
from dataclasses import replace

from subevent_core.document import Document, Mention, Relation
from subevent_core.errors import InputError
from subevent_core.formats.annotation import labels
from subevent_core.formats.io import encoding

#: How mSubEvent names its files. They list only a sample of the unrelated pairs.
_MSUBEVENT = re.compile(r"(?i)_chunk_\d+\.ann$")


def parse(content: str, id: str) -> Document:
    """The document, with mSubEvent's protocol if it is named as that corpus's are, else HiEve's."""
    text, mentions, relations = None, [], []
    for number, line in enumerate(encoding.LINE_END.split(content), 1):
        kind, _, rest = line.partition("\t")
        fields = [field.strip() for field in rest.split("\t")]
        try:
            if kind == "Relation" and len(fields) > 2:
                relations.append(Relation(fields[0], fields[1], labels.label(fields[2])))
            elif kind == "Event" and len(fields) > 3 and _is_offset(fields[3]):
                start, trigger = int(fields[3]), rest.split("\t")[1]
                mentions.append(Mention(fields[0], start, start + len(trigger), trigger))
            elif kind == "Text" and text is None:
                text = rest
            elif line.strip():
                raise InputError(
                    "this is not a tsvx line. Give one Text line, then Event (id, trigger, type, "
                    "offset) and Relation (id, id, label) lines, with tabs between the fields."
                )
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if text is None:
        raise InputError("there is no Text line. Start the file with Text, a tab and the text.")
    document = Document(id, text).annotated(mentions, labels.one_way(relations))
    return replace(document, protocol="msubevent" if _MSUBEVENT.search(id) else "hieve")


def _is_offset(field: str) -> bool:
    return field.isdecimal() and len(field) < 10
