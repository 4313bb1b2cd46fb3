"""From a score to the causes of the errors, in a session that lasts."""

import streamlit as st

from subevent_core import ui
from subevent_core.analysis.run import protocols
from subevent_core.analysis.slices.pair_rows import surest_first
from subevent_core.figures.errors.pairs import predictions
from subevent_core.ui.error_analysis import filters, notes, tabs
from subevent_core.ui.error_analysis import pairs as analysis_pairs
from subevent_core.ui.error_analysis.runs import remarks
from subevent_core.ui.error_analysis.similarity import similarity_tab
from subevent_core.ui.error_analysis.workspace import Workspace

TABS = {
    "Scores": tabs.scores_tab,
    "Slices": tabs.slices_tab,
    "Similarity": similarity_tab,
    "Curves": tabs.curves_tab,
    "Audit": tabs.audit_tab,
    "Notes": notes.notes_tab,
}

filters.heading(
    "Error analysis", "Where a system's predictions differ from the gold labels, and why."
)
space = Workspace()
screen, run = space.screen, space.run
in_slice = screen.view.slice.mask(run)
rows = in_slice.nonzero()[0]

with st.container(horizontal=True, vertical_alignment="center"):
    notes.saved_slices(space)
    filters.filters(screen, run, list(protocols(space.whole)))
    if space.notes.corrections:
        st.toggle("Score with my corrections", **screen.bind("corrected"))
    shown = f" In view: {len(rows):,} pairs." if len(rows) < len(run) else ""
    st.caption(ui.plain(run.described()) + shown, width="content")
with st.container():
    remarks(run)

figures, pairs = filters.panels()
with figures:
    tab = st.segmented_control(
        "View", TABS, required=True, label_visibility="collapsed", **screen.bind("tab")
    )
    listing = TABS[tab](space, rows)
with pairs:
    wanted = listing.mask & in_slice
    if screen.view.pair in space.notes.corrections:  # It keeps its place while it is open.
        wanted[screen.view.pair] = True
    listed = surest_first(run, wanted)
    if pair := analysis_pairs.stepper(screen, run, listing.title, listed):
        with st.container(border=True, gap="xsmall", key="open-pair"):
            labels = ui.plain(f"gold {pair.gold}, predicted {pair.predicted}")
            verdict = f"**{ui.plain(pair.outcome)}**: {labels}"
            analysis_pairs.context({"Open alignment": run}, pair, verdict)
            notes.annotate(space, pair)
        columns = {"Predicted": predictions, **listing.columns, "Yours": notes.yours(space.notes)}
        analysis_pairs.listed(screen, run, listed, pair, columns)
notes.exports(space, listed)
