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

filters.heading("Error analysis")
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

figures, pairs = st.columns(2, gap="medium")
with figures:
    tab = st.segmented_control(
        "View", TABS, required=True, label_visibility="collapsed", **screen.bind("tab")
    )
    listing = TABS[tab](space, rows)
with pairs:
    listed = surest_first(run, listing.mask & in_slice)
    columns = {"Predicted": predictions, **listing.columns}
    if pair := analysis_pairs.browse(screen, run, listing.title, listed, columns):
        with st.container(border=True):
            labels = ui.plain(f"gold {pair.gold}, predicted {pair.predicted}")
            analysis_pairs.context(run, pair, f"**{ui.plain(pair.outcome)}**: {labels}")
            notes.annotate(space, pair)
notes.exports(space, listed)
