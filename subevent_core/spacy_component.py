"""The spaCy component `subevent`, which spaCy finds through this package's entry point."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

import subevent_core
from subevent_core.document import Document, Mention
from subevent_core.errors import InputError

#: The result lies here in `Doc.user_data`, as plain data that is saved with the Doc.
_KEY = "subevent"


class SpanRelation(NamedTuple):
    """A `Relation` between two spans, the earlier first."""

    source: Span
    label: str
    target: Span
    probability: float | None


@Language.factory(  # type: ignore[untyped-decorator]
    "subevent",
    assigns=["doc.spans", "doc._.subevent", "doc._.subevent_relations"],
    default_config={
        "model": "fast",
        "parser": "builtin",
        "device": None,
        "spans_key": "events",
        "mentions_key": None,
    },
)
def make(
    nlp: Language,
    name: str,
    model: str,
    parser: str,
    device: str | None,
    spans_key: str,
    mentions_key: str | None,
) -> "Subevents":
    """Build the component.

    Args:
        spans_key: The group in `Doc.spans` that gets the event mentions.
        mentions_key: A group that holds the mentions already. By default they are detected.
    """
    return Subevents(model, parser, device, spans_key, mentions_key)


class Subevents:
    """Puts mentions and relations on a Doc. It reads the text, and not spaCy's tokens or trees."""

    def __init__(
        self, model: str, parser: str, device: str | None, spans_key: str, mentions_key: str | None
    ) -> None:
        self.lens = subevent_core.load(model, parser=parser, device=device)
        self._spans_key, self._mentions_key = spans_key, mentions_key

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int | None = None) -> Iterator[Doc]:
        """Annotate a stream. The model chooses its own batches, so `batch_size` is not used."""
        here, ahead = tee(docs)
        texts = (self._input(doc) for doc in ahead if doc.text.strip())
        results = self.lens.predict_many(texts, progress=False)
        for doc in here:
            result = next(results) if doc.text.strip() else Document("text", doc.text)
            doc.user_data[_KEY] = result.to_dict(words=True)
            doc.spans[self._spans_key] = [_span(doc, mention) for mention in result.mentions]
            yield doc

    def _input(self, doc: Doc) -> Document:
        document = Document("text", doc.text, None if doc.lang_ == "xx" else doc.lang_)
        if (key := self._mentions_key) is None:
            return document
        if key not in doc.spans:
            raise InputError(f'the Doc has no spans "{key}". Add the component that sets them.')
        places = sorted({(span.start_char, span.end_char) for span in doc.spans[key]})
        return document.annotated(
            Mention(f"e{number}", start, end, document.text[start:end])
            for number, (start, end) in enumerate(places, 1)
        )


def _span(doc: Doc, mention: Mention) -> Span:
    """The tokens that the mention touches."""
    span = doc.char_span(
        mention.start, mention.end, label="EVENT", span_id=mention.id, alignment_mode="expand"
    )
    assert span is not None  # With "expand", any stretch of the text has tokens.
    return span


def _result(doc: Doc) -> Document | None:
    return Document.from_dict(doc.user_data[_KEY]) if _KEY in doc.user_data else None


def _relations(doc: Doc) -> list[SpanRelation]:
    if (result := _result(doc)) is None:
        return []
    spans = {mention.id: _span(doc, mention) for mention in result.mentions}
    return [
        SpanRelation(spans[r.source], r.label, spans[r.target], r.probability)
        for r in result.relations
    ]


Doc.set_extension("subevent", getter=_result, force=True)
Doc.set_extension("subevent_relations", getter=_relations, force=True)
