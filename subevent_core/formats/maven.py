"""MAVEN-ERE's JSON Lines: the corpus, and the submission file that its scorer takes."""

from typing import Any

import msgspec

from subevent_core.document import (
    CHILD_PARENT,
    COREF,
    PARENT_CHILD,
    Document,
    Mention,
    Relation,
    Word,
)
from subevent_core.errors import InputError
from subevent_core.formats.annotation import closure, trees


class _Mention(msgspec.Struct):
    id: str
    trigger_word: str
    sent_id: int
    offset: tuple[int, int]


class _Event(msgspec.Struct):
    id: str
    mention: list[_Mention]


class _Record(msgspec.Struct):
    tokens: list[list[str]]
    id: str | None = None
    events: list[_Event] | None = None
    #: The test set's, which has no events.
    event_mentions: list[_Mention] | None = None
    subevent_relations: list[tuple[str, str]] = []


class _Submission(msgspec.Struct):
    id: str | int
    coreference: list[list[str]] = []
    subevent_relations: list[tuple[str, str]] = []


def is_submission(record: dict[str, Any]) -> bool:
    """Whether a line's object holds a system's answers alone."""
    answers = {"coreference", "subevent_relations"} & record.keys()
    return bool(answers) and not {"text", "tokens"} & record.keys()


def from_submission(record: dict[str, Any]) -> tuple[str, list[Relation]]:
    """A document's id and links. A pair that is both coreferent and a subevent is the latter."""
    try:
        given = msgspec.convert(record, _Submission)
    except msgspec.ValidationError as error:
        raise InputError(f"this is not MAVEN-ERE's submission format: {error}.") from None
    links = [Relation(*pair, PARENT_CHILD) for pair in given.subevent_relations]
    relations = [*closure.between_mentions(given.coreference, []), *links]
    taken = {frozenset(pair) for pair in given.subevent_relations}
    return str(given.id), [
        r for r in relations if r.label != COREF or frozenset((r.source, r.target)) not in taken
    ]


def to_submission(document: Document) -> dict[str, Any]:
    """One line's object: chains of coreferent mentions, and each subevent link, parent first."""
    return {
        "id": document.id,
        "coreference": [event for event in closure.events(document) if len(event) > 1],
        "temporal_relations": {},
        "causal_relations": {},
        "subevent_relations": [
            [r.source, r.target] if r.label == PARENT_CHILD else [r.target, r.source]
            for r in document.relations
            if r.label in (PARENT_CHILD, CHILD_PARENT)
        ],
    }


def from_record(fields: dict[str, Any], id: str) -> Document:
    """A document with one sentence a line. Temporal and causal relations are left out."""
    record = msgspec.convert(fields, _Record, strict=False)
    text = "".join(" ".join(tokens) + "\n" for tokens in record.tokens)
    words: list[Word] = []
    spans: list[list[tuple[int, int]]] = []
    position = 0
    for tokens in record.tokens:
        trees.check_length(len(tokens))
        sentence = words[-1].sentence + 1 if words else 0
        spans.append([])
        for token in tokens:
            spans[-1].append((position, position + len(token)))
            if token.strip():
                words.append(Word(token, *spans[-1][-1], sentence))
            position += len(token) + 1
        position += not tokens
    document = Document(record.id or id, text, words=tuple(words))
    if record.events is None and record.event_mentions is None:
        return document
    events = record.events or []
    given = [m for event in events for m in event.mention] or record.event_mentions or []
    number = {event.id: index for index, event in enumerate(events)}
    if unknown := {id for link in record.subevent_relations for id in link} - number.keys():
        raise InputError(f"subevent_relations names {min(unknown)!r}, which is no event. Add it.")
    relations = closure.between_mentions(
        [[mention.id for mention in event.mention] for event in events],
        [(number[parent], number[child]) for parent, child in record.subevent_relations],
    )
    return document.annotated([_mention(m, spans, text) for m in given], relations)


def _mention(mention: _Mention, spans: list[list[tuple[int, int]]], text: str) -> Mention:
    first, last = mention.offset
    sentence = spans[mention.sent_id] if 0 <= mention.sent_id < len(spans) else []
    if not 0 <= first < last <= len(sentence):
        raise InputError(f"mention {mention.id!r} lies outside its sentence. Correct its offset.")
    start, end = sentence[first][0], sentence[last - 1][1]
    # Triggers are listed untokenised, and not always in the text's case.
    found, listed = ("".join(t.lower().split()) for t in (text[start:end], mention.trigger_word))
    return Mention(
        mention.id, start, end, text[start:end] if found == listed else mention.trigger_word
    )
