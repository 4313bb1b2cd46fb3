"""HiEve's original XML, which lists only the links that the annotators drew."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from subevent_core import limits
from subevent_core.document import Document, Mention, Relation
from subevent_core.errors import InputError
from subevent_core.formats.annotation import closure, labels


def parse(root: Element, id: str) -> Document:
    """The document, with its links closed under coreference and transitivity."""
    mentions = []
    for event in root.iter("EventMentionInfo"):
        trigger, position = _field(event, "AnchorText"), _field(event, "Position").strip()
        if not position.isdecimal() or len(position) > 9:
            raise InputError(f"Position {position[:40]!r} is not an offset. Correct it.")
        start = int(position)
        mentions.append(Mention(_field(event, "ID").strip(), start, start + len(trigger), trigger))
    limits.check("the document", len(mentions), limits.MAX_MENTIONS, "mentions")
    links = [
        Relation(
            _field(link, "SuperEventID").strip(),
            _field(link, "SubEventID").strip(),
            labels.label(_field(link, "Type")),
        )
        for link in root.iter("HierarchyRelationInfo")
    ]
    drawn = Document(id, _field(root, "Text")).annotated(mentions, links)
    return replace(closure.closed(drawn), protocol="hieve")


def _field(element: Element, name: str) -> str:
    if (text := element.findtext(name)) is None:
        raise InputError(f"an <{element.tag}> has no <{name}>. Add it.")
    return text
