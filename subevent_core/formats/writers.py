"""The formats that documents can be written in, one document at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import conllu, graphml, jsonl, listing, predictions


@dataclass(frozen=True)
class Writer:
    """A file is the header, each document's text, and the footer."""

    document: Callable[[Document], str]
    header: str = ""
    footer: str = ""


WRITERS = {
    "table": Writer(listing.write),
    "json": Writer(lambda document: jsonl.write([document])),
    "csv": Writer(lambda d: predictions.write([d], header=False), predictions.write([])),
    "graphml": Writer(graphml.elements, graphml.HEADER, graphml.FOOTER),
    "conllu": Writer(conllu.write),
}


def write(documents: Iterable[Document], format: str = "json") -> Iterator[str]:
    """The pieces of a file in one of `WRITERS`. For brat's two files, see `brat.write`."""
    if (writer := WRITERS.get(format)) is None:
        raise InputError(f'format "{format}" is unknown. Use {", ".join(WRITERS)}.')
    yield writer.header
    yield from map(writer.document, documents)
    yield writer.footer
