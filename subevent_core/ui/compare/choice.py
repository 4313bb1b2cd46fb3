"""Choosing two runs on the Compare page."""

from functools import lru_cache
from itertools import combinations

import streamlit as st

from subevent_core.analysis.comparison import Comparison, compare
from subevent_core.analysis.run import Run
from subevent_core.analysis.store import Store
from subevent_core.ui.error_analysis import runs
from subevent_core.ui.error_analysis.view import Screen, View


def chosen_runs(screen: Screen) -> dict[str, Comparison]:
    """The two runs that the reader picks, compared under each protocol."""
    store = Store()
    with st.container():
        if not {screen.view.run, screen.view.other} <= runs.run_names(store).keys():
            if screen.view.run:
                st.warning("The link's runs are not both on this machine. Import their sessions.")
            screen.show(_first_view(store))
    names = runs.run_names(store)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first, second = (
            st.selectbox(label, names, format_func=names.__getitem__, **screen.bind(field))
            for label, field in (("Run A", "run"), ("Run B", "other"))
        )
        runs.new_run(store, lambda saved: screen.update(other=saved.id))
    return _compared(runs.load(store, first), runs.load(store, second))


def _first_view(store: Store) -> View:
    """The newest two runs on the same gold, else the demo with given and detected mentions."""
    for newer, older in combinations(store.runs(), 2):
        if newer.gold == older.gold and newer.id != older.id:
            return View(run=older.id, other=newer.id)
    return View(run=runs.demo(store).id, other=runs.demo(store, detect=True).id)


@lru_cache(maxsize=2)
def _compared(first: Run, second: Run) -> dict[str, Comparison]:
    return compare(first, second).protocols()
