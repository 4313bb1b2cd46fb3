"""The controls that slice a run."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from msgspec import structs
from streamlit.delta_generator import DeltaGenerator

from subevent_core.analysis.run import Run
from subevent_core.analysis.slices import Slice
from subevent_core.analysis.slices.facets import TITLES, facets
from subevent_core.figures.errors.tables import STYLES
from subevent_core.ui.error_analysis.view import Screen
from subevent_core.ui.shell.callbacks import controlled
from subevent_core.ui.shell.messages import plain

_PROTOCOLS = (
    "**All pairs** counts every pair of mentions once. **Published** counts them as papers on this "
    "corpus do, which gives unrelated pairs less weight, so its scores are higher."
)


def heading(title: str, purpose: str) -> None:
    """The page's title with what it is for, and the styles of its tables."""
    st.html(STYLES)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.title(title, anchor=False, width="content")
        st.caption(purpose)


def panels() -> Sequence[DeltaGenerator]:
    """The columns for figures and for pairs, which app.css stacks in a narrow window."""
    return st.container(key="panels").columns(2, gap="medium")


def filters(screen: Screen, run: Run, protocols: Sequence[str]) -> None:
    """Every facet in any combination, a text search and the protocol, in the current row."""
    part = screen.view.slice

    def choose(name: str, values: list[str]) -> None:
        screen.update(slice=screen.view.slice.where(**{name: tuple(values)}))

    def search(text: str) -> None:
        screen.update(slice=structs.replace(screen.view.slice, search=text.strip()))

    box = st.popover("Filter", icon=":material/filter_list:", key="filter", on_change="rerun")
    if box.open:
        columns = box.container(width=620).columns(3)
        for index, (name, facet) in enumerate(facets(run).items()):
            chosen = list(part.values.get(name, ()))
            columns[index % 3].multiselect(
                TITLES[name],
                list(dict.fromkeys([*facet.values, *chosen])),
                placeholder="Any",
                **controlled(f"filter.{name}", chosen, partial(choose, name)),
            )
    st.text_input(
        "Search",
        placeholder="Search mentions and sentences",
        label_visibility="collapsed",
        icon=":material/search:",
        width=230,
        **controlled("filter.search", part.search, search),
    )
    if len(protocols) > 1:
        bound = screen.bind("protocol", protocols)
        st.segmented_control(
            "Protocol", protocols, required=True, label_visibility="collapsed", **bound
        )
        st.caption("", help=_PROTOCOLS, width="content")
    if part != Slice():
        st.button(
            plain(str(part)),
            icon=":material/close:",
            help="Clear the filter",
            on_click=lambda: screen.update(slice=Slice()),
        )


def facet_picker(screen: Screen, run: Run, label: str) -> str:
    """A choice among the facets that a breakdown can use."""
    names = [name for name in facets(run) if name not in ("outcome", "gold", "predicted")]
    return str(
        st.selectbox(label, names, format_func=TITLES.__getitem__, **screen.bind("facet", names))
    )


def narrow(screen: Screen, facet: str, value: str) -> None:
    """Add one value of a facet to the filter."""
    screen.update(slice=screen.view.slice.where(**{facet: (value,)}))
