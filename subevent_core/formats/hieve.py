"""HiEve's original XML, which lists only the links that the annotators drew."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from subevent_core import limits
from subevent_core.document import CHILD_PARENT, COREF, PARENT_CHILD, Document, Mention, Relation
from subevent_core.errors import InputError
from subevent_core.formats import closure, labels, markup


def parse(data: bytes, id: str) -> Document:
    """The document, with its links closed under coreference and transitivity."""
    root = markup.parse(data)
    if root.tag != "ArticleInfo":
        raise InputError(
            f"this XML is not HiEve's: it starts with <{root.tag[:40]}>, not <ArticleInfo>. "
            "Export its text, or for ECB+ name the corpus: ecbplus."
        )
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
    return replace(drawn.annotated(mentions, _closed(drawn)), protocol="hieve")


def _field(element: Element, name: str) -> str:
    if (text := element.findtext(name)) is None:
        raise InputError(f"an <{element.tag}> has no <{name}>. Add it.")
    return text


def _closed(document: Document) -> list[Relation]:
    """The drawn links, and those they imply where these agree with each other."""
    import networkx as nx

    same: nx.Graph[str] = nx.Graph()
    same.add_nodes_from(mention.id for mention in document.mentions)
    same.add_edges_from((r.source, r.target) for r in document.relations if r.label == COREF)
    events = [sorted(event) for event in nx.connected_components(same)]
    event_of = {id: index for index, event in enumerate(events) for id in event}
    graph: nx.DiGraph[int] = nx.DiGraph()
    for r in document.relations:
        if r.label in (PARENT_CHILD, CHILD_PARENT):
            parent, child = (r.source, r.target)[:: 1 if r.label == PARENT_CHILD else -1]
            graph.add_edge(event_of[parent], event_of[child])
    below: dict[int, set[int]] = {}
    count = 0
    for event in graph:
        below[event] = nx.descendants(graph, event)
        count += len(below[event])
        limits.check("the document", count, closure.MAX_RELATIONS, "relations")
    links = [(a, b) for a, parts in below.items() for b in parts if a not in below[b]]
    relations = [*closure.between_mentions(events, links), *document.relations]
    return list({frozenset((r.source, r.target)): replace(r, rows=1) for r in relations}.values())
