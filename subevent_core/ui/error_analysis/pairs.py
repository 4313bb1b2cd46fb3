"""A list of pairs to step through, and one of them in its context."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from subevent_core.analysis.run import Run
from subevent_core.analysis.slices.pair_rows import PairRow, pair_rows
from subevent_core.figures.errors import pairs as figures
from subevent_core.nn import models
from subevent_core.ui.error_analysis.view import Screen
from subevent_core.ui.shell.display import show_html
from subevent_core.ui.shell.messages import plain
from subevent_core.ui.shell.state import ALIGNMENT, alignment_link

PAGE = 50
_OVERRULED = (
    "· The predicted label is not the likeliest, since labels are chosen to pass a threshold and "
    "to form one hierarchy."
)
#: Gives a cell of HTML for each pair.
Column = Callable[[Sequence[PairRow]], Sequence[str]]


@dataclass(frozen=True)
class Listing:
    """Which pairs to list, under what title and with what columns after the usual ones."""

    title: str
    mask: np.ndarray
    columns: Mapping[str, Column] = field(default_factory=dict)


def stepper(screen: Screen, run: Run, title: str, rows: np.ndarray) -> PairRow | None:
    """The buttons that step through `rows`. Returns the pair that is open: at first the top one."""
    chosen = screen.view.pair
    if chosen is None or chosen >= len(run):
        chosen = int(rows[0]) if len(rows) else None
    place = _place(rows, chosen)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        shown = f"{place + 1:,} of {len(rows):,}" if place >= 0 else f"{len(rows) or 'no'} pairs"
        st.markdown(f"**{plain(title)}**: {shown}", width="stretch")
        for name, key, wanted in (("Previous", "K", place - 1), ("Next", "J", place + 1)):
            st.button(
                name,
                type="tertiary",
                shortcut=key,
                disabled=not 0 <= wanted < len(rows),
                on_click=lambda wanted=wanted: screen.update(pair=int(rows[wanted])),
            )
    return None if chosen is None else next(pair_rows(run, [chosen]))


def listed(
    screen: Screen, run: Run, rows: np.ndarray, chosen: PairRow, columns: Mapping[str, Column]
) -> None:
    """The page of `rows` that holds the open pair."""
    start = max(_place(rows, chosen.row), 0) // PAGE * PAGE
    if not (pairs := list(pair_rows(run, rows[start : start + PAGE]))):
        return
    cells = {name: column(pairs) for name, column in columns.items()}
    with st.container(height=400 if len(pairs) > 12 else "content", border=False):
        show_html(
            figures.pair_list(pairs, cells, chosen.row),
            key="pairs",
            on_click=lambda click: screen.update(pair=int(click.id)),
        )
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.caption(f"Listed: {start + 1:,} to {start + len(pairs):,} of {len(rows):,}")
        for name, wanted in (("Earlier", start - PAGE), ("Later", start + PAGE)):
            if 0 <= wanted < len(rows):
                st.button(
                    f"{name} pairs",
                    type="tertiary",
                    on_click=lambda wanted=wanted: screen.update(pair=int(rows[wanted])),
                )


def context(runs: Mapping[str, Run], pair: PairRow, verdict: str) -> None:
    """The pair in its sentences, with the way to its document.

    Args:
        runs: Runs with the same rows, each under the title of the link to its alignment.
    """
    run = next(iter(runs.values()))
    st.markdown(verdict)
    show_html(figures.in_context(run, pair))
    likeliest = max(pair.probabilities.values(), default=0)
    overruled = pair.confidence is not None and pair.confidence < likeliest
    st.caption(plain(figures.facts(pair)) + f" {_OVERRULED}" * overruled)
    if not run.documents:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, own in runs.items():
            _alignment(title, own, pair)
        box = st.popover(
            "Whole document",
            icon=":material/article:",
            type="tertiary",
            key="document",
            on_change="rerun",
        )
        if box.open:
            with box.container(width=620):
                show_html(figures.in_document(run, pair))


def _place(rows: np.ndarray, row: int | None) -> int:
    return int(next(iter(np.flatnonzero(rows == row)), -1))


def _alignment(title: str, run: Run, pair: PairRow) -> None:
    """A link and not a button, so that the browser's Back returns to this very view."""
    about, in_gold = run.about, pair.a.in_gold and pair.b.in_gold
    here = about.point is not None and about.system in models.available()
    source = {"model": about.system, "protocol": about.point} if here else {"system": about.system}
    document, corpus = run.documents[pair.group], about.corpora[pair.group]
    st.page_link(
        ALIGNMENT,
        label=title,
        icon=":material/conversion_path:",
        query_params=alignment_link(document, pair.a.id, pair.b.id, corpus, **source),
        disabled=not in_gold,
        help=None if in_gold else "One of these mentions is not in the gold.",
    )
