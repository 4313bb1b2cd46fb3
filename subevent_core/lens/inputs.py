"""What a caller gives, as documents with words, alone or in groups that are read together."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from subevent_core import limits
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.syntax import language as languages
from subevent_core.syntax.words import with_words

#: A group ends when it has so many words. Among them, many short texts are equally long.
GROUP_WORDS = 16_000
#: Without padding, a text of more words finds no other to share a pass of the encoder with.
_SHORT = 200


def accepted(text: object, language: str | None) -> Document:
    """The input as a document with its language and words, once it is within the limits."""
    document = Document("text", str(text)) if isinstance(text, str) else text
    if not isinstance(document, Document):
        raise InputError(_not_a_text(text))
    if not isinstance(document.text, str):
        raise InputError(f"{document.id}: {_not_a_text(document.text)}")
    if language:
        document = replace(document, language=languages.code(language))
    limits.check(document.id, len(document.text), limits.MAX_CHARACTERS, "characters")
    limits.check(document.id, len(document.mentions), limits.MAX_MENTIONS, "mentions")
    document = with_words(document)
    limits.check(document.id, len(document.words), limits.MAX_WORDS, "words")
    return replace(document, labelled_by=None)


def check_many(texts: object) -> None:
    """Refuse what cannot be gone through, or would give its letters, keys or column names."""
    if isinstance(texts, str | bytes | Document):
        raise InputError("this is one text. Give it to predict, or put it in a list.")
    if isinstance(texts, Mapping):
        raise InputError("this is a dict. Give its texts, as in predict_many(texts.values()).")
    if hasattr(texts, "columns"):
        raise InputError('this is a table. Give one column, as in predict_many(table["text"]).')
    if not isinstance(texts, Iterable):
        raise InputError(_not_a_text(texts))


def groups(
    texts: Iterable[object], language: str | None, *, padded: bool
) -> Iterator[list[Document | InputError]]:
    """The texts in their order, each as `accepted` gives it or as the reason why it does not."""
    group, words = list[Document | InputError](), 0
    for text in texts:
        try:
            group.append(document := accepted(text, language))
            size = len(document.words)
        except InputError as error:
            group.append(error)
            size = _SHORT
        words += size
        if words >= GROUP_WORDS or (size > _SHORT and not padded):
            yield group
            group, words = [], 0
    if group:
        yield group


def _not_a_text(value: object) -> str:
    kind = type(value).__name__
    if (
        value is None
        or kind in ("NAType", "NaTType")
        or (isinstance(value, float) and value != value)
    ):
        return f"the text is missing: it is {value}. Leave out empty cells, as dropna() does."
    if isinstance(value, bytes | bytearray):
        fix = "Decode it, or use subevent_core.formats.read_bytes(data, name)."
    elif isinstance(value, os.PathLike) or hasattr(value, "read"):
        fix = "For a file, use predict_many(subevent_core.formats.read(path))."
    elif isinstance(value, Mapping):
        fix = 'Give its "text", or use Document.from_dict.'
    elif hasattr(value, "text"):
        fix = "Give its .text."
    elif isinstance(value, Iterable):
        fix = "For several texts, use predict_many."
    else:
        fix = "Convert it with str()."
    return f"a text must be a str or a Document, not {kind}. {fix}"
