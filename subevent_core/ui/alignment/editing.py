"""Edit and compare: two versions of a text, side by side."""

from collections.abc import Mapping

import streamlit as st

from subevent_core.analysis.what_if import Changes, ask, editing
from subevent_core.document import Document
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.ui.alignment.link import Address
from subevent_core.ui.alignment.view import Views
from subevent_core.ui.shell import drafts
from subevent_core.ui.shell.loading import lens

_BOX = "alignment.passage"


def toggle(link: Address, document: Document, pair: tuple[str, str]) -> bool:
    """The switch. While it is on, the link holds the key of the edited sentences."""
    state, (start, end) = st.session_state, editing.passage(document, *pair)
    state["alignment.editing"] = bool(link.get("edit"))
    return st.toggle(
        "Edit and compare",
        key="alignment.editing",
        on_change=lambda: link.go(
            edit=drafts.keep(document.text[start:end]) if state["alignment.editing"] else None
        ),
    )


def compare(
    link: Address,
    views: Views,
    document: Document,
    pair: tuple[str, str],
    changes: Changes,
    protocol: str,
) -> None:
    """A box with the pair's sentences, and under it the pair before and after the edit."""
    start, end = editing.passage(document, *pair)
    if (passage := drafts.kept(link.get("edit"), str)) is None:
        st.info("The edit is no longer in the app's memory. Type it again.")
        passage = document.text[start:end]
    # A box with a new key would stand beside the old one for as long as evidence is measured,
    # and setting the text on every run would undo what is being typed.
    if moved := st.session_state.get(_BOX, passage) != passage:  # As after Back.
        st.session_state[_BOX] = passage
    form = st.form("alignment.edit", border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        label = "Change the words, but keep the two events"
        st.text_area(label, "" if moved else passage, key=_BOX, height=90)
        st.form_submit_button(
            "Compare",
            type="primary",
            on_click=lambda: link.go(edit=drafts.keep(st.session_state[_BOX])),
        )
    after = editing.edited(document, document.text[:start] + passage + document.text[end:], *pair)
    versions = {"Original": document, "Edited": after}
    side_by_side(views, versions, pair, changes.without_words(), protocol)


def side_by_side(
    views: Views,
    versions: Mapping[str, Document],
    pair: tuple[str, str],
    changes: Changes | None = None,
    protocol: str = "all-pairs",
) -> None:
    """One pair's probabilities, evidence and plan in two versions of its text, by heading."""
    for side, (column, name) in enumerate(zip(st.columns(2), versions, strict=True)):
        alignment, _ = ask(lens(), versions[name], *pair, changes, protocol=protocol)
        with column:
            st.markdown(f"**{name}**")
            view = AlignmentView(alignment, gold=versions[name], compact=True, plan=True)
            views.show(view, key=f"alignment.version.{side}")
