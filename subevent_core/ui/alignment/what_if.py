"""The what-if controls. The changes made with them and in the figures are kept in the URL."""

from dataclasses import replace
from typing import Any

import streamlit as st

from subevent_core.analysis.what_if import Changes
from subevent_core.document import PROTOCOLS, Document
from subevent_core.errors import InputError, LensError
from subevent_core.subevents.settings import Pruning
from subevent_core.syntax.correction import with_heads
from subevent_core.ui.alignment.link import Address
from subevent_core.ui.shell.messages import errors, plain

_PRESETS = {"default": "As trained", "paper": "Paper", "path": "Path alone", "tree": "Whole tree"}
_REGULARISATIONS = (0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
_SETTINGS, _WORDS = ("regularisation", "nil_mass", "syntax", "semantics"), ("keep", "drop", "hide")
_REFUSED = "alignment.refused"


class WhatIfControls:
    """Reads the reader's changes from the link, and puts new ones there."""

    def __init__(self, link: Address, document: Document, trained: Pruning) -> None:
        self._link, self._document, self._trained = link, document, trained
        self.changes, self.protocol = Changes(), PROTOCOLS[0]
        with errors():
            changes, protocol = _read(link), link.get("protocol") or PROTOCOLS[0]
            changes.applied_to(trained)
            if protocol not in PROTOCOLS:
                raise InputError(f'protocol "{protocol}" is unknown. Use {", ".join(PROTOCOLS)}.')
            self.changes, self.protocol = changes, protocol
        if refused := st.session_state.pop(_REFUSED, None):
            st.toast(plain(refused), icon=":material/error:", duration="long")

    def reset_button(self) -> None:
        """Offer to undo every change, once there is one."""
        if any(map(self._link.get, _written(Changes()))):
            st.button("Reset", on_click=self._store, args=(Changes(),), icon=":material/undo:")

    def draw(self) -> None:
        """One row of controls that show the settings in force."""
        state, settings = st.session_state, self.changes.applied_to(self._trained)
        equations = str(settings.equations)

        def control(name: str, *, unused_by: str = "") -> dict[str, Any]:
            def changed() -> None:
                self._change(settings={**self.changes.settings, name: state[key]})

            state[key := f"alignment.{name}"] = getattr(settings, name)
            disabled = settings.keep in ("path", "tree") or equations == unused_by
            return {"key": key, "on_change": changed, "disabled": disabled}

        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            state["alignment.preset"] = self.changes.preset
            st.segmented_control(
                "Graph",
                _PRESETS,
                format_func=_PRESETS.__getitem__,
                key="alignment.preset",
                required=True,
                on_change=lambda: self._change(preset=state["alignment.preset"], settings={}),
                help="Paper: the equations of Lai et al. (2022) as printed.",
            )
            st.select_slider(
                "Regularisation",
                sorted({*_REGULARISATIONS, settings.regularisation}),
                width=120,
                help="The higher, the more evenly each word spreads its mass.",
                **control("regularisation"),
            )
            meaning = "The share of all mass that goes to NIL. The lower, the more words are kept."
            if equations == "learned":
                meaning = (
                    "This model chooses each pair's NIL mass. 0.8 leaves it so, 0.6 doubles the "
                    "mass that is kept, and 0.9 halves it."
                )
            nil_mass = control("nil_mass", unused_by="paper")
            st.slider("NIL mass", 0.01, 0.99, step=0.01, width=120, help=meaning, **nil_mass)
            with st.container(width="content", gap=None):
                st.checkbox("Syntax", **control("syntax", unused_by="learned"))
                st.checkbox("Semantics", **control("semantics"))
            state["alignment.protocol"] = self.protocol
            st.selectbox(
                "Protocol",
                PROTOCOLS,
                key="alignment.protocol",
                on_change=lambda: self._link.go(protocol=state["alignment.protocol"]),
                width=125,
                help="Whose thresholds turn probabilities into labels.",
            )

    def asked(self, change: dict[str, Any]) -> None:
        """Take a change that was made in the figures."""
        if change["action"] == "force":
            self._store(self.changes.forcing(change["word"], change["inside"]))
        elif change["action"] == "hide":
            self._change(hide=self.changes.hide ^ {change["word"]})
        else:
            heads = (*self.changes.heads, (change["word"], change["head"]))
            try:
                with_heads(self._document, heads)
            except LensError as error:
                st.session_state[_REFUSED] = str(error)
            else:
                self._change(heads=heads)

    def _change(self, **fields: Any) -> None:
        self._store(replace(self.changes, **fields))

    def _store(self, changes: Changes) -> None:
        self._link.go(**_written(changes))


def _written(changes: Changes) -> dict[str, str]:
    """Every parameter of a what-if, empty where nothing is changed. A root's head is -1."""
    return {
        "preset": "" if changes.preset == "default" else changes.preset,
        **{name: str(changes.settings.get(name, "")).lower() for name in _SETTINGS},
        **{name: "_".join(map(str, sorted(getattr(changes, name)))) for name in _WORDS},
        "heads": "_".join(f"{word}.{-1 if head is None else head}" for word, head in changes.heads),
    }


def _read(link: Address) -> Changes:
    def listed(name: str) -> list[str]:
        return link.get(name).split("_") if link.get(name) else []

    try:
        keep, drop, hide = (frozenset(map(int, listed(name))) for name in _WORDS)
        pairs = [(int(word), int(head)) for word, head in (x.split(".") for x in listed("heads"))]
    except ValueError:
        raise InputError("The link's what-if names its words wrongly. Press Reset.") from None
    heads = tuple((word, None if head == -1 else head) for word, head in pairs)
    settings = {name: link.get(name) for name in _SETTINGS if link.get(name)}
    return Changes(link.get("preset") or "default", settings, keep, drop, heads, hide)
