"""A passage with its events marked, in which every word can be clicked."""

from dataclasses import replace

from subevent_core.document import CHILD_PARENT, COREF, PARENT_CHILD, Document, mirrored
from subevent_core.figures import palette
from subevent_core.figures.text import Highlight, running_text
from subevent_core.figures.text.passages import Passage

#: How another mention looks, by its label when read from it to the selected one.
RELATED = {
    label: replace(palette.LABELS[label], meaning=meaning)
    for label, meaning in (
        (PARENT_CHILD, "contains it"),
        (CHILD_PARENT, "part of it"),
        (COREF, "same event"),
    )
}


def marked_text(document: Document, passage: Passage, selected: tuple[int, int] | None) -> str:
    """HTML in which each word and mention has the id `START:END`.

    If the selected stretch is a mention, the others show their relation to it.
    """
    chosen = {m.id for m in document.mentions if (m.start, m.end) == selected}
    labels = {r.source: r.label for r in document.relations if r.target in chosen}
    labels |= {r.target: mirrored(r.label) for r in document.relations if r.source in chosen}
    spans = []
    for mention in document.mentions:
        style = RELATED.get(labels.get(mention.id, ""), palette.MENTION)
        spans.append(_span(mention.start, mention.end, style, f"{mention.id}: {style.meaning}"))
    if selected:
        start, end = selected
        spans = [span for span in spans if span.start < start or span.end > end]
        spans.append(
            replace(_span(start, end, palette.SELECTED), css="outline:1.5px solid", chosen=True)
        )
    marked = {offset for span in spans for offset in range(span.start, span.end)}
    words = document.words[passage.words.start : passage.words.stop]
    spans += [
        _span(word.start, word.end)
        for word in words
        if marked.isdisjoint(range(word.start, word.end)) and any(map(str.isalnum, word.text))
    ]
    return running_text(document.text, spans, passage.start, passage.end)


def stretch(first: str, last: str | None = None) -> tuple[int, int]:
    """The offsets from the start of the span with id `first` to the end of `last`."""
    return int(first.partition(":")[0]), int((last or first).partition(":")[2])


def _span(start: int, end: int, style: palette.Style | None = None, title: str = "") -> Highlight:
    return Highlight(start, end, style, f"{start}:{end}", title)
