"""The Train button of the Collections page, which ends on the Compare page."""

import threading

import streamlit as st

from subevent_core import paths
from subevent_core.analysis.editing.adaptation import MIN_DOCUMENTS, Adaptation
from subevent_core.analysis.store import Store
from subevent_core.errors import LensError
from subevent_core.formats.store.collections import Collection, Row
from subevent_core.formats.store.work import REVIEWED
from subevent_core.ui.error_analysis import runs
from subevent_core.ui.shell.callbacks import guarded
from subevent_core.ui.shell.loading import model_name
from subevent_core.ui.shell.messages import plain

#: By collection. They belong to the server, so they go on through a reload and show in any tab.
_started: dict[str, Adaptation] = {}
_lock = threading.Lock()


def panel(collection: Collection, rows: list[Row]) -> None:
    """Start training, or show how far it is, or open its result."""
    training = _started.get(collection.name)
    if training and not training.ended():
        _progress(training)
        return
    if training and training.model:
        _compare(collection, training)
    if training and training.failure:
        st.error(plain(training.failure), icon=":material/error:")

    def start() -> None:
        with _lock:
            if (earlier := _started.get(collection.name)) is None or earlier.ended():
                _started[collection.name] = Adaptation(collection, model_name())

    reviewed = sum(row.status == REVIEWED for row in rows)
    ready = reviewed >= MIN_DOCUMENTS
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Train", icon=":material/model_training:", on_click=guarded(start), disabled=not ready
        )
        st.caption(
            f"Goes on training “{plain(model_name())}” on the {reviewed:,} reviewed documents, "
            "less a fifth on which the two models are then compared."
            if ready
            else f"Training needs {MIN_DOCUMENTS} documents that are marked as reviewed."
        )


@st.fragment(run_every=1)
def _progress(training: Adaptation) -> None:
    if training.ended():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Cancel", on_click=training.cancel)
        st.progress(training.done, f"{training.doing}. You may leave this page and come back.")


def _compare(collection: Collection, training: Adaptation) -> None:
    try:
        before, after = (
            runs.of_model(Store(), training.dev, model).id
            for model in (training.start, training.model)
        )
    except LensError as error:  # It is said once, so that the page can be used again.
        training.failure = f'The model "{training.model}" is saved, but was not compared: {error}'
        training.model = ""
        return
    _started.pop(collection.name, None)
    st.switch_page(
        paths.PROJECT / "pages" / "compare.py", query_params={"run": before, "other": after}
    )
