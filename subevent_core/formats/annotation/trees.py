"""Checks on the words and trees that a file brings. The models need one tree a sentence."""

from collections.abc import Sequence
from itertools import pairwise

from subevent_core import limits
from subevent_core.document import Document
from subevent_core.errors import InputError

MAX_SENTENCE_WORDS = 2_000
_FIX = "Correct the heads, or get new ones with `subevent parse`."


def check_length(words: int) -> None:
    """Refuse a sentence that is too long to parse."""
    limits.check("the sentence", words, MAX_SENTENCE_WORDS, "words")


def check_tree(heads: Sequence[int | None]) -> None:
    """Refuse heads, counted from 0 in one sentence and None for its root, that are not a tree."""
    if any(head is not None and not 0 <= head < len(heads) for head in heads):
        raise InputError(f"a head lies outside its sentence. {_FIX}")
    if (roots := heads.count(None)) > 1:
        raise InputError(f"the sentence has {roots} roots, not one. {_FIX}")
    walk_of: dict[int, int] = {}
    for start in range(len(heads)):
        word: int | None = start
        while word is not None and word not in walk_of:
            walk_of[word], word = start, heads[word]
        if word is not None and walk_of[word] == start:
            raise InputError(f"the heads form a cycle at word {word + 1}. {_FIX}")


def check_words(document: Document) -> None:
    """Refuse words that are out of order, off their text, or not in trees."""
    words = document.words
    shared = set()
    for index, (before, word) in enumerate(pairwise(words), 1):
        if (before.start, before.end) == (word.start, word.end):
            shared.add(word.start)
        elif word.start < before.end:
            raise InputError(f"words[{index}] overlaps the word before it. Correct its offsets.")
        if word.sentence - before.sentence not in (0, 1):
            raise InputError(f"words[{index}] skips a sentence. Number them without gaps.")
    if words[0].sentence:
        raise InputError("words[0] is not in sentence 0. Number the sentences from 0.")
    for index, word in enumerate(words):
        inside = 0 <= word.start < word.end <= len(document.text)
        if not inside or (
            word.start not in shared and document.text[word.start : word.end] != word.text
        ):
            raise InputError(f"words[{index}] is not at its offsets in the text. Correct them.")
    parsed = document.parsed
    for span in document.sentences():
        check_length(len(span))
        if parsed:
            heads = (words[index].head for index in span)
            check_tree([None if head is None else head - span.start for head in heads])
