"""The Scores, Slices, Curves and Audit tabs. Each draws a slice, and says which pairs to list."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from subevent_core.analysis import curves, metrics, slices
from subevent_core.analysis.audit import SIDES, audit
from subevent_core.analysis.finder import MIN_DOCUMENTS, worst_slices
from subevent_core.analysis.run import protocols
from subevent_core.analysis.slices import Slice
from subevent_core.analysis.slices.facets import TITLES
from subevent_core.analysis.slices.pair_rows import PairRow, wrong
from subevent_core.figures.errors import charts, tables
from subevent_core.figures.text import shortened
from subevent_core.ui.error_analysis.filters import facet_picker, narrow
from subevent_core.ui.error_analysis.pairs import Listing
from subevent_core.ui.error_analysis.workspace import Workspace
from subevent_core.ui.shell.display import Click, show, show_html
from subevent_core.ui.shell.messages import plain


def scores_tab(space: Workspace, rows: np.ndarray) -> Listing:
    """The scores, the confusion matrix and the types of error."""
    run, screen, focus = space.run, space.screen, space.screen.view.focus
    chosen = {name: values[0] for name, values in focus.values.items() if values}

    def toggle(**values: str) -> None:
        wanted = Slice({name: (value,) for name, value in values.items()})
        screen.update(focus=Slice() if wanted == focus else wanted)

    def open_cell(click: Click) -> None:
        gold, predicted = divmod(int(click.id), len(labels := run.scheme.labels))
        toggle(gold=labels[gold], predicted=labels[predicted])

    show_html(tables.scores(metrics.score_table(run, rows)))
    others = [
        f" {name}: micro F1 {metrics.micro(other, screen.view.slice.rows(other))['f1']:.1f}."
        for name, other in protocols(space.whole).items()
        if other is not run
    ]
    st.caption(
        f"Micro and macro cover {plain(' and '.join(run.scheme.scored))}. Small print: 95% "
        f"intervals over documents.{''.join(others)} Click a cell or an error to list its pairs."
    )
    cell = chosen.get("gold", ""), chosen.get("predicted", "")
    show_html(
        tables.confusion(metrics.confusion(run, rows), cell), key="matrix", on_click=open_cell
    )
    show_html(
        tables.counts("Error", slices.error_counts(run, rows), chosen.get("outcome")),
        key="errors",
        on_click=lambda click: toggle(outcome=click.id),
    )
    if not chosen:
        return Listing("Errors, surest first", wrong(run))
    return Listing(chosen.get("outcome") or str(focus), focus.mask(run))


def slices_tab(space: Workspace, rows: np.ndarray) -> Listing:
    """F1 by one facet, and the worst slices. A click adds to the filter."""
    run, screen = space.run, space.screen
    left, right = st.columns(2)
    with left:
        facet = facet_picker(screen, run, "F1 by")
    least = right.number_input(
        "Fewest links in a worst slice", 5, 10_000, **screen.bind("min_links")
    )
    table, overall = slices.breakdown(run, rows, facet), metrics.micro(run, rows)["f1"]
    show_html(
        tables.breakdown(TITLES[facet], table, overall),
        key="breakdown",
        on_click=lambda click: narrow(screen, facet, click.id),
    )
    most = f" These are the {len(table)} largest." * (len(table) == slices.MAX_VALUES)
    st.caption(
        f"The line is the F1 of all these pairs, {overall:.1f}. Click a row to filter.{most}"
    )
    st.markdown("**Worst slices**")
    if found := worst_slices(run, rows, min_links=least):

        def open_finding(click: Click) -> None:
            screen.update(slice=screen.view.slice.where(**found[int(click.id)].slice.values))

        show_html(tables.findings(found), key="findings", on_click=open_finding)
    st.caption(
        "Ranked by the best F1 that their size allows for, so that small ones do not lead."
        if found
        else f"No slice with {least} links from {MIN_DOCUMENTS} documents is clearly worse."
    )
    return Listing("Errors, surest first", wrong(run))


def curves_tab(space: Workspace, rows: np.ndarray) -> Listing:
    """Precision against recall, and calibration."""
    run, screen = space.run, space.screen
    if not curves.has_probabilities(run):
        st.info("These predictions have no probabilities, so there is no curve to draw.")
        return Listing("Errors", wrong(run))
    threshold = round(
        st.slider("Threshold for a link", 0.01, 1.0, step=0.01, **screen.bind("threshold")), 2
    )
    curve, bins = curves.precision_recall(run, rows), curves.calibration(run, rows)
    for column, (name, value) in zip(st.columns(3), curve.loc[threshold].items(), strict=True):
        column.metric(str(name).title(), "–" if np.isnan(value) else f"{value:.1f}")
    show(
        charts.precision_recall(curve, threshold, metrics.micro(run, rows)),
        key="curve",
        on_click=lambda click: screen.update(threshold=float(np.ravel(click.id or threshold)[0])),
    )
    st.caption(
        "Here each pair is decided alone, without the decoding that gave the run's labels. "
        f"The best F1 is {curve['f1'].max():.1f}, at {curve['f1'].idxmax():.2f}; choose a "
        "threshold on dev data only."
    )
    if len(bins.pairs):
        show(charts.calibration(bins))
        st.caption(f"Expected calibration error: {bins.error:.1f} points.")
    link = curves.likeliest_link(run)[0]
    return Listing(
        f"Errors at {threshold:.2f}",
        curves.errors_at(run, threshold),
        {"Link": lambda pairs: [f"{link[pair.row]:.2f}" for pair in pairs]},
    )


def audit_tab(space: Workspace, rows: np.ndarray) -> Listing:
    """The pairs whose labels contradict those of other pairs."""
    run, screen = space.run, space.screen
    st.radio("Audit the labels that are", SIDES, horizontal=True, **screen.bind("side"))
    found = audit(run, screen.view.side)
    if not found.problems:
        st.info("These labels have neither a direction nor an identity, so none can clash.")
        return Listing("Errors", wrong(run))
    counts = {kind: int(mask[rows].sum()) for kind, mask in found.problems.items()}
    kind = screen.view.kind if screen.view.kind in counts else max(counts, key=counts.__getitem__)
    show_html(
        tables.counts("Contradiction", counts, kind),
        key="audit",
        on_click=lambda click: screen.update(kind=click.id),
    )
    st.caption("  \n".join(f"**{plain(name)}.** {text}" for name, text in found.meanings.items()))
    if not any(counts.values()):
        st.success(f"The {screen.view.side} labels do not contradict each other.")

    def through(pairs: Sequence[PairRow]) -> list[str]:
        thirds = (found.through(kind, pair.row) for pair in pairs)
        return ["" if n is None else escape(shortened(run.mentions["text"][n], 20)) for n in thirds]

    return Listing(kind, found.problems[kind], {"Through": through})
