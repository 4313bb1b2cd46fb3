"""What is selected on the Predict page, and what the next click on an event will do."""

from dataclasses import dataclass

import streamlit as st

from subevent_core.analysis.editing import Editor
from subevent_core.document import Document, Mention, Relation, Span
from subevent_core.ui.predict.desk import Desk
from subevent_core.ui.shell.callbacks import guarded
from subevent_core.ui.shell.state import current_corpus, current_document, open_alignment

ADD_PARTS, MOVE, MERGE = "Add parts…", "Move to…", "Merge with…"
_SELECTED, _ASKED = "predict.selected", "predict.asked"


@dataclass(frozen=True)
class Selection:
    """The stretch of text that the reader clicked, and the mention that it is, if it is one.

    Attributes:
        action: The edit that waits for a click on a second event.
    """

    start: int
    end: int
    mention: Mention | None
    action: str | None


def select(result: Document, stretch: Span | None, action: str | None = None) -> None:
    """Select this stretch of the text, or nothing."""
    st.session_state[_SELECTED] = stretch and (result.text, stretch, action)


def selection(result: Document) -> Selection | None:
    """What is selected in this text."""
    text, stretch, action = st.session_state.get(_SELECTED) or (None, None, None)
    if stretch is None or text != result.text:
        return None
    mention = _mention(result, stretch)
    return Selection(stretch[0], stretch[1], mention, action if mention else None)


def clicked(desk: Desk, editor: Editor, target: Span | Mention | Relation | None) -> None:
    """Finish the edit that waits, or else select, or have `follow_click` open a relation."""
    if target is None or isinstance(target, Relation):
        st.session_state[_ASKED] = target
        return
    result = editor.result
    stretch = (target.start, target.end) if isinstance(target, Mention) else target
    selected, other = selection(result), _mention(result, stretch)
    if selected and stretch == (selected.start, selected.end):
        select(result, None if selected.action is None else stretch)
    elif selected and selected.action and selected.mention and other:
        edit = {ADD_PARTS: editor.link, MOVE: editor.move, MERGE: editor.merge}[selected.action]
        mention = selected.mention
        guarded(lambda: desk.save(edit(mention, other)), "long")()
        if selected.action != ADD_PARTS:
            select(result, (selected.start, selected.end))
    else:
        select(result, stretch)


def follow_click() -> None:
    """Go to the Alignment page if a relation was just clicked."""
    if relation := st.session_state.pop(_ASKED, None):
        open_alignment(current_document(), relation.source, relation.target, current_corpus())


def _mention(result: Document, stretch: Span) -> Mention | None:
    return next((m for m in result.mentions if (m.start, m.end) == stretch), None)
