"""Tags, notes, corrections and saved slices: writing them, finding them again, exporting them."""

from collections import Counter
from collections.abc import Callable, Sequence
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
from subevent_core.ui.error_analysis.pairs import Column, Listing
from subevent_core.ui.error_analysis.similarity import known_cosines
from subevent_core.ui.error_analysis.workspace import Workspace
from subevent_core.ui.shell.callbacks import controlled, guarded
from subevent_core.ui.shell.display import show_html
from subevent_core.ui.shell.messages import plain


def annotate(space: Workspace, pair: PairRow) -> None:
    """The open pair's tags, correction and notes. Each change is stored at once."""
    row, key = pair.row, f"{space.screen.view.run}.{pair.row}"
    tags = space.notes.tags.get(row, [])
    box = f"tag.{key}.{len(tags)}"  # A new box after each tag, so that the keys step and tag again.

    def edit(change: Callable[[Session], object]) -> None:
        """The pair stays open, even if the change takes it off the list."""
        space.screen.update(pair=row)
        space.edit(change)

    def typed() -> None:
        if tag := st.session_state[box].strip():
            edit(lambda session: session.tag(row, tag))
        st.session_state[box] = ""

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.text_input(
            "New tag",
            key=box,
            on_change=guarded(typed),
            placeholder="New tag",
            label_visibility="collapsed",
            icon=":material/sell:",
            width=150,
        )
        for number, tag in enumerate(space.session.tag_names() if space.session else (), 1):
            change = partial(Session.untag if tag in tags else Session.tag, pair=row, tag=tag)
            st.button(
                plain(shortened(tag)),
                key=f"tags.{key}.{tag}",
                on_click=guarded(partial(edit, change)),
                type="primary" if tag in tags else "secondary",
                icon=":material/check:" if tag in tags else None,
                shortcut=str(number) if number < 10 else None,
            )
    labels = space.saved.scheme.labels
    correction = space.notes.corrections.get(row)
    left, right = st.columns([3, 2], gap="xsmall")
    with left:
        _notes(space, row, "Note on this pair")
    right.selectbox(
        "If the gold is wrong, it should be",
        [name for name in labels if name != labels[space.saved["gold"][row]] or name == correction],
        index=None,
        placeholder="Correct the gold",
        label_visibility="collapsed",
        **controlled(f"gold.{key}", correction, lambda new: edit(lambda s: s.correct(row, new))),
    )


def yours(notes: Annotations) -> Column:
    """A column of each pair's tags, correction and last note."""
    noted = {note.pair: note.text for note in notes.notes}

    def cells(pairs: Sequence[PairRow]) -> list[str]:
        said = (
            [*notes.tags.get(p.row, ()), notes.corrections.get(p.row), noted.get(p.row)]
            for p in pairs
        )
        return [escape(shortened(", ".join(filter(None, parts)), 24)) for parts in said]

    return cells


def saved_slices(space: Workspace) -> None:
    """Save the current filter under a name, and go back to one."""
    with st.popover("Saved slices", icon=":material/bookmark:"), st.container(width=340):
        for name, part in space.notes.slices.items():
            with st.container(horizontal=True):
                opened = partial(space.screen.update, slice=part)
                st.button(plain(name), f"slice.{name}", plain(str(part)), opened, width="stretch")
                deleted = space.editing(partial(Session.delete_slice, name=name))
                st.button("Delete", f"unslice.{name}", on_click=deleted, type="tertiary")
        with st.form("slice", border=False):
            st.text_input("Name for the current filter", key="slice-name")
            current = space.screen.view.slice

            def save(session: Session) -> None:
                session.save_slice(st.session_state["slice-name"], current, overwrite=False)
                st.session_state["slice-name"] = ""

            st.form_submit_button(
                "Save slice", on_click=space.editing(save), disabled=current == Slice()
            )


def notes_tab(space: Workspace, rows: np.ndarray) -> Listing:
    """The session's tags and general notes. Lists its annotated pairs."""
    notes, screen, tag = space.notes, space.screen, space.screen.view.tag
    used = Counter(tag for tags in notes.tags.values() for tag in tags)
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
    return Listing(f"Tagged {tag}" if tag else "Annotated pairs", mask)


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

    def typed() -> None:
        if (text := st.session_state[key]).strip():
            space.edit(lambda session: session.add_note(row, text))
        st.session_state[key] = ""  # Only now: a note that was not stored stays in its box.

    # The box sends its text when it loses the focus, so a click elsewhere stores the note.
    st.text_area(
        label,
        key=key,
        on_change=guarded(typed),
        height="content",
        placeholder=f"{label}, saved as you leave the box",
        label_visibility="collapsed",
    )
    for note in space.notes.notes:
        if note.pair == row:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(note.text, width="stretch", help=plain(note.written))
                deleted = space.editing(partial(Session.delete_note, id=note.id))
                st.button("Delete", f"unnote.{note.id}", on_click=deleted, type="tertiary")
