"""Correct a parse by hand, so that each sentence stays one tree."""

from collections.abc import Iterable
from dataclasses import replace

from subevent_core.document import Document
from subevent_core.errors import InputError

#: Universal Dependencies' label for a relation that is not known.
UNSPECIFIED = "dep"


def check_word(document: Document, word: int) -> None:
    """Refuse an index that names no word of the document."""
    if not 0 <= word < len(document.words):
        last = len(document.words) - 1
        raise InputError(f"{document.id}: there is no word {word}. Its words are 0 to {last}.")


def with_head(document: Document, word: int, head: int | None) -> Document:
    """The parsed document with `word` hung from `head`, or made its sentence's root for None.

    A new head that lay below the word first takes the word's place, so no cycle can form.
    """
    words = list(document.words)
    for index in (word, word if head is None else head):
        check_word(document, index)
    if head == words[word].head:
        return document
    if head is None:
        return with_head(document, _ancestors(document, word)[-1], word)
    if head == word or words[head].sentence != words[word].sentence:
        raise InputError(
            f'"{words[head].text}" cannot be the head of "{words[word].text}". '
            "Choose another word of the same sentence."
        )
    label = words[word].label
    if word in _ancestors(document, head):
        words[head] = replace(words[head], head=words[word].head, label=label)
        label = UNSPECIFIED
    words[word] = replace(words[word], head=head, label=label)
    return replace(document, words=tuple(words))


def with_heads(document: Document, heads: Iterable[tuple[int, int | None]]) -> Document:
    """The document after each of these corrections in turn."""
    for word, head in heads:
        document = with_head(document, word, head)
    return document


def _ancestors(document: Document, word: int) -> list[int]:
    above = []
    while (head := document.words[word].head) is not None:
        above.append(word := head)
    return above
