"""Two runs side by side: what the second fixes and breaks, and whether that is more than noise."""

import streamlit as st

from subevent_core import ui
from subevent_core.analysis.comparison import CHANGES
from subevent_core.analysis.slices.facets import TITLES
from subevent_core.analysis.slices.pair_rows import pair_rows
from subevent_core.figures.errors import tables
from subevent_core.figures.errors.pairs import predictions
from subevent_core.ui.compare import files
from subevent_core.ui.compare.choice import chosen_runs
from subevent_core.ui.error_analysis import filters
from subevent_core.ui.error_analysis import pairs as analysis_pairs
from subevent_core.ui.error_analysis.view import Screen

filters.heading("Compare", "What one system gets right that another does not.")
if files.chosen():
    if found := files.uploaded():
        files.differences(found)
    st.stop()

screen = Screen("compare")
protocols = chosen_runs(screen)
both = protocols.get(screen.view.protocol, protocols["All pairs"])
with st.container(horizontal=True, vertical_alignment="center"):
    filters.filters(screen, both.first, list(protocols))
    rows = screen.view.slice.rows(both.first)
    st.caption(ui.plain(" ".join([both.described(rows), *both.notes])), width="content")

figures, pairs = filters.panels()
with figures:
    scores = both.scores(rows)
    st.info(both.verdict(scores))
    ui.show_html(tables.differences("", scores))
    facet = filters.facet_picker(screen, both.first, "Micro F1 by")
    ui.show_html(
        tables.differences(TITLES[facet], both.breakdown(rows, facet), clickable=True),
        key="breakdown",
        on_click=lambda click: filters.narrow(screen, facet, click.id),
    )
    st.caption(
        "Intervals and p come from a paired bootstrap over documents, with no correction for the "
        "number of rows. Slices are those of run A. Click a row to filter."
    )
with pairs:
    changes = both.changes(rows)
    kind = st.segmented_control(
        "Pairs",
        CHANGES,
        required=True,
        label_visibility="collapsed",
        **screen.bind("kind", CHANGES),
    )
    st.caption(", ".join(f"{len(part):,} {name.lower()}" for name, part in changes.items()) + ".")
    columns: dict[str, analysis_pairs.Column] = {
        "A": predictions,
        "B": lambda shown: predictions(list(pair_rows(both.second, [p.row for p in shown]))),
    }
    if pair := analysis_pairs.stepper(screen, both.first, kind, changes[kind]):
        with st.container(border=True, gap="xsmall", key="open-pair"):
            other = next(pair_rows(both.second, [pair.row])).predicted
            said = f"Gold {pair.gold}; A says {pair.predicted}, B says {other}"
            sides = {"Alignment of A": both.first, "Alignment of B": both.second}
            analysis_pairs.context(sides, pair, ui.plain(said))
        analysis_pairs.listed(screen, both.first, changes[kind], pair, columns)
