"""Pairs of a run as escaped HTML: in a list, and one in its context."""

from collections.abc import Mapping, Sequence
from html import escape

from subevent_core.analysis.run import Run
from subevent_core.analysis.slices.pair_rows import End, PairRow
from subevent_core.figures import palette
from subevent_core.figures.errors.tables import grid, label
from subevent_core.figures.text import Highlight, running_text, shortened


def pair_list(
    pairs: Sequence[PairRow], columns: Mapping[str, Sequence[str]], chosen: int | None = None
) -> str:
    """The mentions and gold label of each pair, then `columns` of HTML. A row's id is its row."""
    rows = (
        [
            " · ".join(f"<bdi>{escape(shortened(end.text, 28))}</bdi>" for end in (pair.a, pair.b)),
            label(pair.gold),
            *rest,
        ]
        for pair, *rest in zip(pairs, *columns.values(), strict=True)
    )
    return grid(["Pair", "Gold", *columns], rows, ids=[pair.row for pair in pairs], chosen=chosen)


def predictions(pairs: Sequence[PairRow]) -> list[str]:
    """Each predicted label with its probability, as a column for `pair_list`."""
    return [
        label(pair.predicted)
        + ("" if pair.confidence is None else f"&nbsp;<small>{pair.confidence:.2f}</small>")
        for pair in pairs
    ]


def in_context(run: Run, pair: PairRow) -> str:
    """The sentences of the two mentions, as one passage where they are neighbours."""
    if not run.documents:
        if pair.a.context == pair.b.context:
            return running_text(
                pair.a.context, [_span(end, end.offset) for end in (pair.a, pair.b)]
            )
        return "".join(running_text(e.context, [_span(e, e.offset)]) for e in (pair.a, pair.b))
    text, spans = run.documents[pair.group].text, _spans(pair)
    (start, gap), (resumed, end) = (
        (e.start - e.offset, e.start - e.offset + len(e.context)) for e in (pair.a, pair.b)
    )
    if not text[gap:resumed].strip():
        return running_text(text, spans, start, max(gap, end))
    skipped = '<div style="opacity:.6">[…]</div>'
    return running_text(text, spans, start, gap) + skipped + running_text(text, spans, resumed, end)


def in_document(run: Run, pair: PairRow) -> str:
    """The whole document, with the two mentions marked."""
    return running_text(run.documents[pair.group].text, _spans(pair))


def facts(pair: PairRow) -> str:
    """What is known of a pair, in one line of plain text."""
    known = dict(pair.measures)
    kept = (
        f"{known.pop('kept')} of {known.pop('candidates')} words kept"
        if "kept" in known and "candidates" in known
        else ""
    )
    measures = [f"{name.replace('_', ' ')} {n}" for name, n in known.items()]
    chances = ", ".join(f"{name} {p:.2f}" for name, p in pair.probabilities.items())
    return " · ".join(filter(None, [pair.document, *measures, kept, chances]))


def _spans(pair: PairRow) -> list[Highlight]:
    return [_span(end, end.start) for end in (pair.a, pair.b)]


def _span(end: End, start: int) -> Highlight:
    """A mention that is not found in its context marks nothing."""
    stop = start + len(end.text) if start >= 0 else start
    return Highlight(
        start, stop, palette.MENTION, title=end.id if end.in_gold else "Not in the gold"
    )
