"""Tags, notes, corrections and saved slices: writing them, finding them again, exporting them."""

from collections import Counter
from functools import partial
from html import escape

import numpy as np
import streamlit as st

from subevent_core.analysis import exchange
from subevent_core.analysis.sessions import Annotations, Session
from subevent_core.analysis.slices import Slice
from subevent_core.analysis.slices.pair_rows import PairRow
from subevent_core.figures.errors import tables
from subevent_core.figures.errors.report import report
from subevent_core.figures.text import shortened
from subevent_core.ui.error_analysis.pairs import Listing
from subevent_core.ui.error_analysis.similarity import known_cosines
from subevent_core.ui.error_analysis.view import controlled
from subevent_core.ui.error_analysis.workspace import Workspace
from subevent_core.ui.shell.display import show_html
from subevent_core.ui.shell.messages import plain


def annotate(space: Workspace, pair: PairRow) -> None:
    """The open pair's tags, correction and notes. Each change is stored at once."""
    row, key = pair.row, f"{space.screen.view.run}.{pair.row}"
    tags = space.notes.tags.get(row, [])

    def retag(wanted: list[str], session: Session) -> None:
        """Only what this tab changed is stored, so another tab's tags stay."""
        for tag in wanted:
            if tag not in tags:
                session.tag(row, tag)
        for tag in set(tags) - set(wanted):
            session.untag(row, tag)

    left, right = st.columns(2)
    left.multiselect(
        "Tags",
        sorted({tag for used in space.notes.tags.values() for tag in used}),
        accept_new_options=True,
        select_all=False,
        placeholder="Type a tag",
        **controlled(f"tags.{key}", tags, lambda wanted: space.edit(partial(retag, wanted))),
    )
    labels = space.saved.scheme.labels
    correction = space.notes.corrections.get(row)
    right.selectbox(
        "If the gold is wrong, it should be",
        [name for name in labels if name != labels[space.saved["gold"][row]] or name == correction],
        index=None,
        placeholder="Choose a label",
        **controlled(
            f"gold.{key}", correction, lambda new: space.edit(lambda s: s.correct(row, new))
        ),
    )
    _notes(space, row, "Note on this pair")


def saved_slices(space: Workspace) -> None:
    """Save the current filter under a name, and go back to one."""
    with st.popover("Saved slices", icon=":material/bookmark:"), st.container(width=340):
        for name, part in space.notes.slices.items():
            with st.container(horizontal=True):
                opened = partial(space.screen.update, slice=part)
                st.button(plain(name), f"slice.{name}", plain(str(part)), opened, width="stretch")
                deleted = space.editing(partial(Session.delete_slice, name=name))
                st.button("Delete", f"unslice.{name}", on_click=deleted, type="tertiary")
        with st.form("slice", border=False, clear_on_submit=True):
            st.text_input("Name for the current filter", key="slice-name")
            current = space.screen.view.slice
            save = space.editing(lambda s: s.save_slice(st.session_state["slice-name"], current))
            st.form_submit_button("Save slice", on_click=save, disabled=current == Slice())


def notes_tab(space: Workspace, rows: np.ndarray) -> Listing:
    """The session's tags and general notes. Lists its annotated pairs."""
    notes, screen, tag = space.notes, space.screen, space.screen.view.tag
    used = Counter(tag for tags in notes.tags.values() for tag in tags)
    noted = {note.pair: note.text for note in notes.notes}
    st.caption(
        f"Pairs with tags: {len(notes.tags):,}. Notes: {len(notes.notes):,}. "
        f"Corrected gold labels: {len(notes.corrections):,}."
    )
    if used:
        show_html(
            tables.counts("Tag", dict(used.most_common()), tag),
            key="tags",
            on_click=lambda click: screen.update(tag="" if click.id == tag else click.id),
        )
    _notes(space, None, "Note on the whole run")
    mask = np.zeros(len(space.run), dtype=bool)
    mask[[row for row in notes.pairs() if not tag or tag in notes.tags.get(row, ())]] = True

    def said(row: int) -> str:
        parts = [*notes.tags.get(row, ()), notes.corrections.get(row), noted.get(row)]
        return escape(shortened(", ".join(filter(None, parts)), 30))

    title = f"Tagged {tag}" if tag else "Annotated pairs"
    return Listing(title, mask, {"Yours": lambda pairs: [said(pair.row) for pair in pairs]})


def exports(space: Workspace, listed: np.ndarray) -> None:
    """The downloads. Each file is made when its button is pressed."""
    similarity = known_cosines(space.saved, space.screen.view)
    corpus = "corrected.jsonl" if space.saved.documents else "corrected.csv"

    def notes() -> Annotations:
        return space.analysis().session

    files = {
        "Session, to import elsewhere": ("session.zip", lambda: space.analysis().exported()),
        "HTML report": (
            "report.html",
            lambda: report(space.saved, space.notes.name, notes(), similarity).encode(),
        ),
        "Listed pairs as CSV": (
            "pairs.csv",
            lambda: exchange.pairs_csv(space.run, listed, notes()),
        ),
        "Corrected corpus": (corpus, lambda: exchange.corrected_corpus(space.saved, notes())),
    }
    with space.bar.popover("Export", icon=":material/download:"):
        for label, (name, content) in files.items():
            st.download_button(label, content, name, on_click="ignore", width="stretch")
        st.caption("These files hold the corpus's text.")


def _notes(space: Workspace, row: int | None, label: str) -> None:
    key = f"note.{space.screen.view.run}.{row}"

    def add(session: Session) -> None:
        session.add_note(row, st.session_state[key])
        st.session_state[key] = ""  # Only now: a note that was not stored stays in its box.

    for note in space.notes.notes:
        if note.pair == row:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(note.text, width="stretch", help=plain(note.written))
                deleted = space.editing(partial(Session.delete_note, id=note.id))
                st.button("Delete", f"unnote.{note.id}", on_click=deleted, type="tertiary")
    with (
        st.form(f"{key}.form", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_area(label, key=key, height=68, placeholder=label, label_visibility="collapsed")
        st.form_submit_button("Add note", on_click=space.editing(add))
