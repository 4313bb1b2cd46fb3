"""Where two systems' predictions differ, with no gold to say which is right."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from subevent_core.analysis.evaluation.predictions import paired
from subevent_core.document import NOREL, Document, Mention, Relation
from subevent_core.errors import InputError
from subevent_core.formats.io import tables

#: Reads a file of predictions, given the documents whose mentions a table may name.
Reader = Callable[[Sequence[Document]], list[Document]]
#: A mention's offsets, or its name where a table gives no more.
_Place = tuple[int, int, str]


@dataclass(frozen=True)
class Difference:
    """A pair that the two label differently. An unknown offset or probability is None."""

    document: str
    source: str
    target: str
    first: str
    second: str
    first_probability: float | None
    second_probability: float | None
    source_start: int | None
    target_start: int | None


@dataclass(frozen=True)
class Disagreement:
    """Of the pairs that either system relates, how many they agree on, and the others.

    Attributes:
        texts: The text of each difference's document, which is empty if no file has it.
    """

    documents: int
    agreed: int
    differences: tuple[Difference, ...]
    texts: tuple[str, ...]
    notes: tuple[str, ...]

    def described(self) -> str:
        only_first = sum(found.second == NOREL for found in self.differences)
        only_second = sum(found.first == NOREL for found in self.differences)
        return (
            f"Documents: {self.documents:,}. Links in both: {self.agreed:,}. Only in A: "
            f"{only_first:,}. Only in B: {only_second:,}. With different labels: "
            f"{len(self.differences) - only_first - only_second:,}."
        )

    def summary(self) -> dict[str, Any]:
        """What `subevent compare --format json` prints."""
        return {
            "documents": self.documents,
            "agreed": self.agreed,
            "differences": [asdict(found) for found in self.differences],
            "notes": list(self.notes),
        }

    def csv(self) -> bytes:
        columns = [field.name for field in fields(Difference)]
        return tables.to_bytes(map(asdict, self.differences), columns)


def of_files(first: Reader, second: Reader, texts: Sequence[Document] = ()) -> Disagreement:
    """Compare two files. A table names the mentions of `texts`, or else of the other file."""
    one, other = first(texts), second(texts)
    if _has_texts(one) and not _has_texts(other):
        other = second(one)
    elif _has_texts(other) and not _has_texts(one):
        one = first(other)
    return between(one, other)


def between(first: Sequence[Document], second: Sequence[Document]) -> Disagreement:
    """Match documents by id or text, and mentions by their offsets or else by name."""
    matched, left = paired(first, second, ("id", "text"), ("text",))
    both = [*zip(first, matched, strict=True), *((None, document) for document in left)]
    if not any(one and other and _places(one) & _places(other) for one, other in both):
        raise InputError(
            "These files have no mention in common. Give predictions on the same texts, and if "
            "both are tables, also the documents that they name."
        )
    tables_only = not _has_texts([*first, *second])
    found, texts, agreed, documents = [], [], 0, 0
    for one, other in both:
        known = one or other
        # A table has no rows for a document in which it finds nothing.
        if known and ((one and other) or tables_only):
            documents += 1
            links = _links(one), _links(other)
            differing = list(_differences(known.id, *links))
            agreed += len(links[0].keys() | links[1].keys()) - len(differing)
            found += differing
            texts += [known.text] * len(differing)
    notes = []
    if documents < len(both):
        notes.append(
            f"Documents that are in one file only are left out: {len(both) - documents:,}."
        )
    return Disagreement(documents, agreed, tuple(found), tuple(texts), tuple(notes))


_Links = dict[tuple[_Place, _Place], tuple[Mention, Mention, Relation]]


def _has_texts(documents: Sequence[Document]) -> bool:
    return any(document.text for document in documents)


def _place(mention: Mention) -> _Place:
    return mention.start, mention.end, "" if mention.end else mention.id


def _places(document: Document) -> set[_Place]:
    return set(map(_place, document.mentions))


def _links(document: Document | None) -> _Links:
    mentions = {mention.id: mention for mention in document.mentions} if document else {}
    return {
        (_place(mentions[r.source]), _place(mentions[r.target])): (
            mentions[r.source],
            mentions[r.target],
            r,
        )
        for r in (document.relations if document else ())
        if r.label != NOREL
    }


def _differences(id: str, first: _Links, second: _Links) -> Iterator[Difference]:
    unrelated = Relation("", "", NOREL)
    for key, (source, target, _) in sorted((second | first).items()):
        one, other = (side[key][2] if key in side else unrelated for side in (first, second))
        if one.label != other.label:
            yield Difference(
                id,
                source.text or source.id,
                target.text or target.id,
                one.label,
                other.label,
                one.probability,
                other.probability,
                source.start if source.end else None,
                target.start if target.end else None,
            )
