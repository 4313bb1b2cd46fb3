"""What the Predict page remembers: its result, the selected words and the edits to mentions."""

from dataclasses import dataclass
from weakref import ref

import streamlit as st

from subevent_core.document import Document, Mention, Relation
from subevent_core.errors import InputError
from subevent_core.ui.shell.jobs import Job
from subevent_core.ui.shell.loading import lens
from subevent_core.ui.shell.state import (
    current_corpus,
    current_document,
    open_alignment,
    set_document,
)

_RESULT, _SELECTED, _UNDO = "predict.result", "predict.selected", "predict.undo"
_ASKED = "predict.asked"


@dataclass(frozen=True)
class Selection:
    """The stretch of text that the reader clicked, and the mention that it is, if it is one."""

    start: int
    end: int
    mention: Mention | None


def prediction(document: Document) -> Document:
    """What the chosen model finds. It is kept, so that a click on the result costs no model run."""
    if not document.text.strip():
        raise InputError("There is no text yet. Paste an article, upload a file or try an example.")
    model = lens()
    asked = ref(model), document
    earlier, task = st.session_state.get(_RESULT, (None, None))
    if earlier != asked or task.failed():
        task = Job(lambda _: model.predict(document))
        st.session_state[_RESULT] = asked, task
    result: Document = task.result(f"Reading {len(document.text.split()):,} words…")
    return result


def select(start: int, end: int) -> None:
    """Select this stretch of the current text, or nothing if it is selected already."""
    chosen = current_document().text, start, end
    st.session_state[_SELECTED] = None if st.session_state.get(_SELECTED) == chosen else chosen


def selection(result: Document) -> Selection | None:
    """What is selected in this text."""
    text, start, end = st.session_state.get(_SELECTED) or (None, 0, 0)
    if text != result.text:
        return None
    mention = next((m for m in result.mentions if (m.start, m.end) == (start, end)), None)
    return Selection(start, end, mention)


def add_mention(result: Document, start: int, end: int) -> None:
    """Mark a stretch as an event, in place of the mentions that it overlaps."""
    apart = (m for m in result.mentions if m.end <= start or m.start >= end)
    _edit(result.annotated(apart).with_mention(start, end))


def remove_mention(result: Document, id: str) -> None:
    """Unmark a mention."""
    _edit(result.without_mention(id))


def edited() -> bool:
    """Whether the reader changed the current document's mentions."""
    return bool(st.session_state.get(_UNDO, (None,))[0] == _marks(current_document()))


def undo_edits() -> None:
    """Go back to the document as it was before the first edit."""
    set_document(*st.session_state.pop(_UNDO)[1])


def clicked(target: Mention | Relation | None) -> None:
    """Select a mention, or have `follow_click` open a relation."""
    if isinstance(target, Mention):
        select(target.start, target.end)
    elif target:
        st.session_state[_ASKED] = target


def follow_click() -> None:
    """Go to the Alignment page if a relation was just clicked."""
    if relation := st.session_state.pop(_ASKED, None):
        open_alignment(current_document(), relation.source, relation.target, current_corpus())


def _edit(changed: Document) -> None:
    before = st.session_state[_UNDO][1] if edited() else (current_document(), current_corpus())
    # The result's trees are left behind, so that the choice of parser still applies.
    set_document(current_document().annotated(changed.mentions))
    st.session_state[_UNDO] = _marks(changed), before


def _marks(document: Document) -> tuple[str, bool, tuple[Mention, ...]]:
    return document.text, document.marked, document.mentions
