"""The linked figures of an alignment, in a frame that answers selections without the server."""

import hashlib
import weakref
import zlib
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import msgspec
import streamlit as st
from cachetools import LRUCache
from streamlit.components.v1 import declare_component

from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.figures.view_page import LIBRARIES, WEB
from subevent_core.lens import Lens
from subevent_core.subevents.alignment import Alignment
from subevent_core.ui.shell import jobs
from subevent_core.ui.shell.display import library_path


class Views:
    """Draws a page's views at once. `finish` then measures their evidence and draws them again."""

    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        self._known = st.session_state.setdefault("alignment.evidence", LRUCache(16))
        self._wanted: dict[Hashable, Alignment] = {}

    def show(
        self,
        view: AlignmentView,
        *,
        key: str,
        on_change: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        """With `on_change`, the view offers to hide or force a word, or to correct its head."""
        one = view.alignment
        question = one.document, one.source, one.target, one.label, one.what_if, one.point
        about = weakref.ref(self._lens), one.path_only, *question
        if about in self._known:
            view = replace(view, alignment=replace(one, evidence=self._known[about]))
        else:
            view, self._wanted[about] = replace(view, measuring=True), one
        needed = ("vis", "plotly") if view.plan or not view.compact else ("vis",)
        # As text, these megabytes would be escaped, parsed and copied several times on their way.
        packed = zlib.compress(msgspec.json.encode(view.data()), 1)
        declare_component("view", path=WEB)(
            view=packed,
            digest=hashlib.sha256(packed).hexdigest(),
            libraries=[f"../{library_path(name)}" for name in LIBRARIES if name in needed],
            editable=on_change is not None,
            key=key,
            on_change=lambda: on_change and on_change(st.session_state[key]),
        )

    def finish(self) -> None:
        """Call it last. Any click ends the wait, and another pair ends the work."""
        if self._wanted:
            about, alignment = next(iter(self._wanted.items()))
            job = jobs.latest("alignment.job", about, lambda _: self._lens.with_evidence(alignment))
            self._known[about] = job.result("Measuring the evidence…").evidence
            st.rerun()
