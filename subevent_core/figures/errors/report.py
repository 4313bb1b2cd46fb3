"""An error analysis as one HTML file that asks for nothing from any host."""

from collections.abc import Iterator
from html import escape

import numpy as np
from jinja2 import Environment, FileSystemLoader
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from subevent_core.analysis import cosine, curves, metrics, slices
from subevent_core.analysis.audit import SIDES, audit
from subevent_core.analysis.finder import worst_slices
from subevent_core.analysis.run import Run, protocols
from subevent_core.analysis.sessions import Annotations
from subevent_core.analysis.slices.facets import CAUSES, TITLES, facets
from subevent_core.analysis.slices.pair_rows import pair_rows, surest_first, wrong
from subevent_core.figures.errors import charts, pairs, tables

_ERRORS_SHOWN = 20


def report(
    run: Run, title: str, annotations: Annotations, similarity: cosine.Cosines | None = None
) -> str:
    """The scores, slices, curves and audit of a whole run, with a session's notes."""
    rows = metrics.counted(run)
    sections = {
        "Scores": _scores(run, rows),
        "Slices": _slices(run, rows, annotations),
        "Similarity": _similarity(run, rows, similarity, annotations) if similarity else (),
        "Curves": _curves(run, rows) if curves.has_probabilities(run) else (),
        "Audit": _audit(run),
        "Predictions that match no gold pair": _unmatched(run),
        "Notes": _notes(run, annotations),
        "The surest errors": _pairs(
            run, surest_first(run, wrong(run))[:_ERRORS_SHOWN], annotations
        ),
    }
    template = Environment(loader=FileSystemLoader(tables.STYLES.parent), autoescape=True)
    return template.get_template("analysis.html").render(
        title=title,
        lines=[run.described(), *run.about.notes],
        sections={name: list(blocks) for name, blocks in sections.items()},
        plotly=get_plotlyjs() if similarity or curves.has_probabilities(run) else "",
    )


def _block(heading: str, *content: str) -> str:
    return f"<h3>{escape(heading)}</h3>{''.join(content)}"


def _text(text: str) -> str:
    return f'<p dir="auto">{escape(text)}</p>'


def _plot(figure: Figure) -> str:
    figure.update_layout(template="plotly_white")
    return str(
        figure.to_html(include_plotlyjs=False, full_html=False, config={"displayModeBar": False})
    )


def _scores(run: Run, rows: np.ndarray) -> Iterator[str]:
    for name, scored in protocols(run).items():
        yield _block(name, tables.scores(metrics.score_table(scored)))
    yield _block("Confusion matrix", tables.confusion(metrics.confusion(run)))
    yield _block("Error types", tables.counts("Error", slices.error_counts(run, rows)))


def _slices(run: Run, rows: np.ndarray, annotations: Annotations) -> Iterator[str]:
    overall = metrics.micro(run)["f1"]
    if found := worst_slices(run, rows):
        yield _block("Worst slices", tables.findings(found))
    for name in (name for name in CAUSES if name in facets(run)):
        yield tables.breakdown(TITLES[name], slices.breakdown(run, rows, name), overall)
    for name, part in annotations.slices.items():
        table = tables.scores(metrics.score_table(run, part.rows(run)))
        yield _block(f"Saved slice: {name}", _text(str(part)), table)


def _similarity(
    run: Run, rows: np.ndarray, cosines: cosine.Cosines, annotations: Annotations
) -> Iterator[str]:
    classes = cosine.classes(run.scheme)
    positive = classes.get(annotations.view.get("positive", "")) or next(iter(classes.values()))
    found = cosine.breakdown(run, rows, cosines, positive)
    yield "".join(
        [
            _text(f"{cosines.source}. Positive: {' or '.join(positive)}."),
            _text(found.verdict),
            *tables.similarity(found),
        ]
    )
    yield _plot(charts.similarity(found))


def _curves(run: Run, rows: np.ndarray) -> Iterator[str]:
    curve, decoded = curves.precision_recall(run, rows), metrics.micro(run)
    yield _plot(charts.precision_recall(curve, 0.5, decoded))
    yield _plot(charts.calibration(curves.calibration(run, rows)))


def _audit(run: Run) -> Iterator[str]:
    for side in SIDES:
        if problems := audit(run, side).problems:
            found = {kind: int(mask.sum()) for kind, mask in problems.items()}
            yield tables.counts(f"In the {side} labels", found)


def _unmatched(run: Run) -> Iterator[str]:
    if unmatched := run.about.unmatched:
        fields = ("document", "source", "target", "label", "reason")
        rows = ([escape(getattr(u, name)) for name in fields] for u in unmatched[:_ERRORS_SHOWN])
        shown = f"{len(unmatched):,} in all" + ", of which these are the first" * (
            len(unmatched) > _ERRORS_SHOWN
        )
        yield _text(f"{shown}.") + tables.grid([name.title() for name in fields], rows)


def _notes(run: Run, annotations: Annotations) -> Iterator[str]:
    yield from (_text(note.text) for note in annotations.notes if note.pair is None)
    yield from _pairs(run, np.array(annotations.pairs()), annotations)


def _pairs(run: Run, rows: np.ndarray, annotations: Annotations) -> Iterator[str]:
    for pair in pair_rows(run, rows):
        said = [f"Tag: {tag}" for tag in annotations.tags.get(pair.row, ())]
        if label := annotations.corrections.get(pair.row):
            said.append(f"The gold label should be {label}.")
        said += [note.text for note in annotations.notes if note.pair == pair.row]
        yield "".join(
            [
                pairs.pair_list([pair], {"Predicted": pairs.predictions([pair])}),
                pairs.in_context(run, pair),
                f"<small>{escape(pairs.facts(pair))}</small>",
                *map(_text, said),
            ]
        )
