"""A long document in passages that are short enough to draw."""

from dataclasses import dataclass, replace

from subevent_core.document import Document

WORDS = 1000


@dataclass(frozen=True)
class Passage:
    """The words with these indices, and the stretch of text that they lie in."""

    words: range
    start: int
    end: int

    def of(self, document: Document) -> Document:
        """`document` with only the relations that have a mention in this passage."""
        here = {m.id for m in document.mentions if self.start <= m.start < self.end}
        relations = tuple(r for r in document.relations if r.source in here or r.target in here)
        named = here.union(*((r.source, r.target) for r in relations))
        mentions = tuple(mention for mention in document.mentions if mention.id in named)
        return replace(document, mentions=mentions, relations=relations)


def passages(document: Document, size: int = WORDS) -> list[Passage]:
    """All of the text, in passages of at most `size` words. Only a longer sentence is cut."""
    firsts = [0]
    for sentence in document.sentences():
        if sentence.stop - firsts[-1] > size:
            firsts += [n for n in range(sentence.start, sentence.stop, size) if n]
    stops = [*firsts[1:], len(document.words)]
    cuts = [0, *(document.words[first].start for first in firsts[1:]), len(document.text)]
    return [
        Passage(range(first, stop), start, end)
        for first, stop, start, end in zip(firsts, stops, cuts, cuts[1:], strict=False)
    ]
