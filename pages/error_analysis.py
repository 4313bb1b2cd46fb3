"""From a score to the causes of the errors, in a session that lasts."""

import streamlit as st

from subevent_core import ui
from subevent_core.analysis.pair_rows import surest_first
from subevent_core.analysis.run import protocols
from subevent_core.figures.analysis_pairs import predictions
from subevent_core.ui import analysis_filters, analysis_notes, analysis_pairs, analysis_tabs
from subevent_core.ui.analysis_runs import remarks
from subevent_core.ui.analysis_similarity import similarity_tab
from subevent_core.ui.analysis_workspace import Workspace

TABS = {
    "Scores": analysis_tabs.scores_tab,
    "Slices": analysis_tabs.slices_tab,
    "Similarity": similarity_tab,
    "Curves": analysis_tabs.curves_tab,
    "Audit": analysis_tabs.audit_tab,
    "Notes": analysis_notes.notes_tab,
}

analysis_filters.heading("Error analysis")
space = Workspace()
screen, run = space.screen, space.run
in_slice = screen.view.slice.mask(run)
rows = in_slice.nonzero()[0]

with st.container(horizontal=True, vertical_alignment="center"):
    analysis_notes.saved_slices(space)
    analysis_filters.filters(screen, run, list(protocols(space.whole)))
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
            analysis_notes.annotate(space, pair)
analysis_notes.exports(space, listed)
