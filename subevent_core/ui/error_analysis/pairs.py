"""A list of pairs to step through, and one of them in its context."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from subevent_core.analysis.run import Run
from subevent_core.analysis.slices.pair_rows import PairRow, pair_rows
from subevent_core.figures.errors import pairs as figures
from subevent_core.ui.error_analysis.view import Screen
from subevent_core.ui.shell.display import show_html
from subevent_core.ui.shell.messages import plain
from subevent_core.ui.shell.state import open_alignment

PAGE = 6
#: Gives a cell of HTML for each pair.
Column = Callable[[Sequence[PairRow]], Sequence[str]]


@dataclass(frozen=True)
class Listing:
    """Which pairs to list, under what title and with what columns after the usual ones."""

    title: str
    mask: np.ndarray
    columns: Mapping[str, Column] = field(default_factory=dict)


def browse(
    screen: Screen, run: Run, title: str, rows: np.ndarray, columns: Mapping[str, Column]
) -> PairRow | None:
    """Show a page of `rows`, and return the pair that is open: at first the top one."""
    chosen = screen.view.pair
    if chosen is None or chosen >= len(run):
        chosen = int(rows[0]) if len(rows) else None
    start = int(next(iter(np.flatnonzero(rows == chosen)), 0)) // PAGE * PAGE
    pairs = list(pair_rows(run, rows[start : start + PAGE]))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        shown = f"{start + 1:,} to {start + len(pairs):,} of {len(rows):,}" if pairs else "no pairs"
        st.markdown(f"**{plain(title)}**: {shown}", width="stretch")
        for name, place in (("Previous", start - PAGE), ("Next", start + PAGE)):
            st.button(
                name,
                type="tertiary",
                disabled=not 0 <= place < len(rows),
                on_click=lambda place=place: screen.update(pair=int(rows[place])),
            )
    if pairs:
        cells = {name: column(pairs) for name, column in columns.items()}
        show_html(
            figures.pair_list(pairs, cells, chosen),
            key="pairs",
            on_click=lambda click: screen.update(pair=int(click.id)),
        )
    return None if chosen is None else next(pair_rows(run, [chosen]))


def context(run: Run, pair: PairRow, verdict: str) -> None:
    """The pair in its sentences, with the ways to its document and its alignment."""
    st.markdown(verdict)
    show_html(figures.in_context(run, pair))
    st.caption(plain(figures.facts(pair)))
    if not run.documents:
        return
    with st.container(horizontal=True):
        in_gold = pair.a.in_gold and pair.b.in_gold
        why = (
            "What the model in the sidebar makes of this pair."
            if in_gold
            else "Needs gold mentions."
        )
        if st.button(
            "Open alignment", icon=":material/conversion_path:", disabled=not in_gold, help=why
        ):
            document, corpus = run.documents[pair.group], run.about.corpora[pair.group]
            open_alignment(document, pair.a.id, pair.b.id, corpus)
        box = st.popover(
            "Whole document", icon=":material/article:", key="document", on_change="rerun"
        )
        if box.open:
            with box.container(width=620):
                show_html(figures.in_document(run, pair))
