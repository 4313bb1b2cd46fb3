"""Which document or mention a cell means, as spreadsheets and language models write it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from subevent_core.document import Document, Mention
from subevent_core.normalise import normalise

_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")
_WORDS_AND_ID = re.compile(r"\[?([^()]*)\(([^()]+)\)\]?")


class Ids:
    """Finds an id in any case, or as the number that a spreadsheet made of it: 1.0 for 001."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._alike = defaultdict(set)
        for id in ids:
            self._alike[self._key(id)].add(id)

    def find(self, cell: str) -> str | None:
        """The one id that `cell` can stand for."""
        alike = self._alike.get(self._key(cell), set())
        return cell if cell in alike else next(iter(alike)) if len(alike) == 1 else None

    @staticmethod
    def _key(id: str) -> str:
        return number[1] if (number := _NUMBER.fullmatch(id.strip())) else id.strip().casefold()


class Mentions:
    """Finds a document's mention by `e1`, by `storm`, by `storm (e1)` or by `the second storm`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._by_id = {mention.id: mention for mention in document.mentions}
        self._ids = Ids(self._by_id)

    def candidates(self, cell: str) -> list[Mention]:
        """The mentions that `cell` can stand for."""
        if id := self._ids.find(cell):
            return [self._by_id[id]]
        if not (both := _WORDS_AND_ID.fullmatch(cell)):
            return self._by_words(cell)
        # The words decide, since the id may be from another numbering of the same text.
        found = self._by_words(both[1])
        return [mention for mention in found if mention.id == self._ids.find(both[2])] or found

    @cached_property
    def _by_text(self) -> dict[str, list[Mention]]:
        found = defaultdict(list)
        for mention in self._document.mentions:
            found[_plain(mention.text)].append(mention)
        return found

    def _by_words(self, words: str) -> list[Mention]:
        if (plain := _plain(words)) in self._by_text or not plain:
            return self._by_text.get(plain, [])
        phrase = r"\s+".join(map(re.escape, plain.split()))
        places = re.finditer(rf"(?i)(?<!\w){phrase}(?!\w)", self._document.text)
        spans = [place.span() for place in places]
        return [
            m for m in self._document.mentions if any(a < m.end and m.start < b for a, b in spans)
        ]


def _plain(words: str) -> str:
    return " ".join(normalise(words).lower().strip(" \"'*[].").split())
