"""Texts with their mentions marked, and the instructions for a language model to link them."""

from subevent_core.document import Document
from subevent_core.formats.listing import printable

HEADER = """\
In each document below, every event mention is marked with its id, like [storm (e1)].
List each pair of mentions within one document that has one of these relations.

PARENT-CHILD: the target is a subevent of the source. It happens within the time and the place of
the source and is a part of it. An event that only causes or follows another is no part of it.
COREF: the two mentions name the same event.

List the pairs that follow from others too: a part of a part is a part of the whole, and what holds
for one mention of an event holds for all its mentions. Leave out unrelated pairs.

Answer with one CSV table for all documents, and nothing else. Name each mention by its words and
its id, and put a cell that holds a comma in quotation marks. For example:

document,source,target,label
example,storm (e1),flooded (e2),PARENT-CHILD

"""


def write(document: Document) -> str:
    """A document's id and its marked text. Its relations are left out."""
    marks = [(mention.start, 1, -mention.end, "[") for mention in document.mentions]
    marks += [(m.end, 0, -m.start, f" ({m.id})]") for m in document.mentions]
    parts, done = list[str](), 0
    for place, *_, mark in sorted(marks):
        parts += document.text[done:place], mark
        done = place
    text = "".join([*parts, document.text[done:]]).strip()
    return f"=== document: {printable(document.id)}\n{text}\n\n"
