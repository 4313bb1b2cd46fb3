"""The what-if controls, and the changes that the reader has made with them and in the figures."""

from dataclasses import replace
from typing import Any

import streamlit as st

from subevent_core.analysis.what_if import Changes
from subevent_core.document import Document
from subevent_core.errors import LensError
from subevent_core.subevents.settings import Pruning
from subevent_core.syntax.correction import with_heads

_PRESETS = {"default": "As trained", "paper": "Paper", "path": "Path alone", "tree": "Whole tree"}
_REGULARISATIONS = (0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
_CHANGES, _REFUSED = "alignment.changes", "alignment.refused"


class WhatIfControls:
    """Settings outlast the pair. Heads last as long as the document, forced words as the pair."""

    def __init__(self, document: Document, pair: tuple[str, str], trained: Pruning) -> None:
        self._about, self._trained = (document, frozenset(pair)), trained
        about, changes = st.session_state.get(_CHANGES, (self._about, Changes()))
        if about != self._about:
            heads = changes.heads if about[0] == document else ()
            changes = Changes(changes.preset, changes.settings, heads=heads)
        self._store(changes)

    @property
    def changes(self) -> Changes:
        """What the reader has changed."""
        changes: Changes = st.session_state[_CHANGES][1]
        return changes

    def draw(self) -> None:
        """One row of controls that show the settings in force."""
        state, settings = st.session_state, self.changes.applied_to(self._trained)

        def control(name: str) -> dict[str, Any]:
            def changed() -> None:
                self._change(settings={**self.changes.settings, name: state[key]})

            state[key := f"alignment.{name}"] = getattr(settings, name)
            return {"key": key, "on_change": changed, "disabled": settings.keep in ("path", "tree")}

        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            state["alignment.preset"] = self.changes.preset
            st.segmented_control(
                "What if",
                _PRESETS,
                format_func=_PRESETS.__getitem__,
                key="alignment.preset",
                required=True,
                on_change=lambda: self._change(preset=state["alignment.preset"], settings={}),
                help="Paper: the equations of Lai et al. (2022) as printed.",
            )
            steps = sorted({*_REGULARISATIONS, settings.regularisation})
            st.select_slider("Regularisation", steps, width=130, **control("regularisation"))
            nil_mass = control("nil_mass")
            nil_mass["disabled"] |= settings.equations == "paper"
            st.slider("NIL mass", 0.01, 0.99, step=0.01, width=130, **nil_mass)
            with st.container(width="content", gap=None):
                st.checkbox("Syntax", **control("syntax"))
                st.checkbox("Semantics", **control("semantics"))
            unchanged = self.changes == Changes()
            st.button("Reset", on_click=self._store, args=(Changes(),), disabled=unchanged)

    def asked(self, change: dict[str, Any]) -> None:
        """Take a change that was made in the figures."""
        if change["action"] == "force":
            self._store(self.changes.forcing(change["word"], change["inside"]))
            return
        heads = (*self.changes.heads, (change["word"], change["head"]))
        try:
            with_heads(self._about[0], heads)
        except LensError as error:
            st.session_state[_REFUSED] = str(error)
        else:
            self._change(heads=heads)

    def refused(self) -> str | None:
        """Why the last change was not made, once."""
        message: str | None = st.session_state.pop(_REFUSED, None)
        return message

    def _change(self, **fields: Any) -> None:
        self._store(replace(self.changes, **fields))

    def _store(self, changes: Changes) -> None:
        st.session_state[_CHANGES] = self._about, changes
