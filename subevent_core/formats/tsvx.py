"""The `.tsvx` files of HiEve, IC and mSubEvent."""

from dataclasses import replace

from subevent_core.document import (
    CHILD_PARENT,
    COREF,
    NOREL,
    PARENT_CHILD,
    Document,
    Mention,
    Relation,
)

LABELS = {"SuperSub": PARENT_CHILD, "SubSuper": CHILD_PARENT, "Coref": COREF, "NoRel": NOREL}


def parse(content: str, id: str) -> Document:
    text, mentions, relations, protocol = "", [], [], "hieve"
    for line in content.split("\n"):
        kind, _, rest = line.partition("\t")
        fields = rest.split("\t")
        if kind == "Text":
            text = rest
        elif kind == "Event":
            start = int(fields[3])
            mentions.append(Mention(fields[0], start, start + len(fields[1]), fields[1]))
            if fields[2] == "EVENT":
                protocol = "msubevent"
        elif kind == "Relation":
            relations.append(Relation(fields[0], fields[1], LABELS[fields[2]]))
    return replace(Document(id, text).annotated(mentions, relations), protocol=protocol)
