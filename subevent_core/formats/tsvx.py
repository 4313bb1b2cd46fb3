"""The `.tsvx` files of HiEve, IC and mSubEvent."""

from dataclasses import replace

from subevent_core.document import Document, Mention, Relation
from subevent_core.errors import InputError
from subevent_core.formats.annotation import labels
from subevent_core.formats.io import encoding


def parse(content: str, id: str) -> Document:
    """The document, with the protocol of the corpus whose conventions the file follows."""
    text, mentions, relations = None, [], []
    # mSubEvent was converted from brat, and keeps its file names, ids and one event type.
    from_brat = id.endswith(".ann")
    for number, line in enumerate(encoding.LINE_END.split(content), 1):
        kind, _, rest = line.partition("\t")
        fields = [field.strip() for field in rest.split("\t")]
        try:
            if kind == "Relation" and len(fields) > 2:
                relations.append(Relation(fields[0], fields[1], labels.label(fields[2])))
            elif kind == "Event" and len(fields) > 3 and _is_offset(fields[3]):
                start, trigger = int(fields[3]), rest.split("\t")[1]
                mentions.append(Mention(fields[0], start, start + len(trigger), trigger))
                from_brat |= fields[2] == "EVENT" and fields[0].startswith("T")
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
    document = Document(id, text).annotated(mentions, relations)
    return replace(document, protocol="msubevent" if from_brat else "hieve")


def _is_offset(field: str) -> bool:
    return field.isdecimal() and len(field) < 10
