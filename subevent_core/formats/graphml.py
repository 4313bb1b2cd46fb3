"""GraphML for Gephi, Cytoscape and NetworkX: mentions as nodes, relations from parent to child."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element

from subevent_core.document import CHILD_PARENT, PARENT_CHILD, Document
from subevent_core.errors import InputError
from subevent_core.formats.io import markup
from subevent_core.formats.io.tables import Row

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_KEYS = {
    "node": {
        "document": "string",
        "mention": "string",
        "text": "string",
        "start": "int",
        "end": "int",
    },
    "edge": {"label": "string", "probability": "double"},
}
HEADER = (
    f'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="{_NAMESPACE}">\n'
    + "".join(
        f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n'
        for owner, keys in _KEYS.items()
        for key, kind in keys.items()
    )
    + '<graph edgedefault="directed">\n'
)
FOOTER = "</graph>\n</graphml>\n"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def elements(document: Document) -> str:
    """The nodes and edges of one document."""
    node = {m.id: f"{quote(document.id, '')}:{quote(m.id, '')}" for m in document.mentions}
    lines = []
    for m in document.mentions:
        data = _data(document=document.id, mention=m.id, text=m.text, start=m.start, end=m.end)
        lines.append(f'<node id="{node[m.id]}">{data}</node>\n')
    for r in document.relations:
        source, target, label = node[r.source], node[r.target], r.label
        if label == CHILD_PARENT:
            source, target, label = target, source, PARENT_CHILD
        data = _data(label=label, probability=r.probability)
        lines.append(f'<edge source="{source}" target="{target}">{data}</edge>\n')
    return "".join(lines)


def rows(data: bytes, name: str) -> Iterator[Row]:
    """Each edge as a row of a table of predictions."""
    root = markup.parse(data)
    if root.tag != f"{{{_NAMESPACE}}}graphml":
        raise InputError("this XML is not GraphML. Give a file that `subevent predict` wrote.")
    names = {key.get("id"): key.get("attr.name", "") for key in root.iterfind("{*}key")}
    nodes = {node.get("id"): _node(node, names) for node in root.iterfind(".//{*}node")}
    for number, edge in enumerate(root.iterfind(".//{*}edge"), 1):
        cells = _values(edge, names)
        for end in ("source", "target"):
            node = nodes.get(edge.get(end), {})
            cells |= {f"{end}_{key}": value for key, value in node.items()}
            cells |= {end: node.get("mention", ""), "document": node.get("document", "")}
        yield Row(f"{name}, edge {number}", cells)


def _node(node: Element, names: Mapping[str | None, str]) -> dict[str, str]:
    """A node's data. Where XML could not hold a character, its id and offsets stand in."""
    values = _values(node, names)
    if "\ufffd" in "".join(values.values()):
        document, _, mention = map(unquote, node.get("id", "").partition(":"))
        values |= {"text": ""} | ({"document": document, "mention": mention} if mention else {})
    return values


def _values(element: Element, names: Mapping[str | None, str]) -> dict[str, str]:
    return {names.get(data.get("key"), ""): data.text or "" for data in element}


def _data(**values: object) -> str:
    data = (f'<data key="{k}">{escape(str(v))}</data>' for k, v in values.items() if v is not None)
    return _NOT_XML.sub("\ufffd", "".join(data)).replace("\r", "&#13;")
