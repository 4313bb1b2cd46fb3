"""The formats that documents can be written in, one document at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import conllu, files, graphml, jsonl, listing, maven, predictions, prompt


@dataclass(frozen=True)
class Writer:
    """A file is the header, each document's text, and the footer.

    Attributes:
        mark: What a saved file starts with, though standard output does not.
        by_id: The format tells documents apart by their ids alone.
    """

    document: Callable[[Document], str]
    header: str = ""
    footer: str = ""
    mark: str = ""
    by_id: bool = False


WRITERS = {
    "table": Writer(listing.write),
    "json": Writer(lambda document: jsonl.write([document])),
    # Excel knows UTF-8 by the byte-order mark.
    "csv": Writer(
        lambda d: predictions.write([d], header=False),
        predictions.write([]),
        mark="\ufeff",
        by_id=True,
    ),
    "graphml": Writer(graphml.elements, graphml.HEADER, graphml.FOOTER, by_id=True),
    "conllu": Writer(conllu.write),
    "maven": Writer(lambda document: jsonl.line(maven.to_submission(document)), by_id=True),
    "prompt": Writer(prompt.write, prompt.HEADER, by_id=True),
}


def write(documents: Iterable[Document], format: str = "json") -> Iterator[str]:
    """The pieces of a file in one of `WRITERS`. For brat's two files, see `brat.write`."""
    if (writer := WRITERS.get(format)) is None:
        raise InputError(f'format "{format}" is unknown. Use {", ".join(WRITERS)}.')
    yield writer.header
    first: dict[str, int] = {}
    for number, document in enumerate(documents):
        yield writer.document(files.check_id(document, number, first) if writer.by_id else document)
    yield writer.footer
