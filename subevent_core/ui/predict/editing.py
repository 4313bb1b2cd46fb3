"""The Predict page's buttons that correct a document and move on to the next."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from msgspec import structs

from subevent_core.analysis.editing import Editor
from subevent_core.figures.text import isolated, shortened
from subevent_core.formats.store.collections import Collection, Stored
from subevent_core.formats.store.work import Work
from subevent_core.ui.collections.documents import next_document
from subevent_core.ui.predict import state
from subevent_core.ui.predict.desk import FIRST_COLLECTION, TARGET, Desk, open_stored
from subevent_core.ui.shell.callbacks import controlled, guarded
from subevent_core.ui.shell.messages import errors, plain

_WAITING = {
    state.ADD_PARTS: ("P", "Click each event that is part of {}."),
    state.MOVE: ("M", "Click the event that {} is part of."),
    state.MERGE: ("E", "Click the event that is the same as {}."),
}
_MOST_WHOLES = 2


def progress(desk: Desk, editor: Editor) -> None:
    """Undo, the mark of a finished document, and the way to the next one."""

    def review(on: bool) -> None:
        desk.save(editor.review() if on else structs.replace(desk.work, reviewed=False))

    undoable = bool(desk.stored and desk.stored.earlier)
    st.button("Undo", on_click=guarded(desk.undo), disabled=not undoable, shortcut="Z")
    st.toggle(
        "Reviewed",
        help="Accept all that is shown. No model changes it after that, and Train learns from it.",
        **controlled("predict.reviewed", desk.work.reviewed, review),
    )
    if desk.stored and st.button(
        "Next", shortcut="N", help="The document that the model is least sure of."
    ):
        if found := next_document(desk.stored.collection, but=desk.work.document.id):
            open_stored(found)
            st.rerun()
        st.toast("Every other document of this collection is reviewed.", icon=":material/check:")


def whereabouts(stored: Stored | None) -> None:
    """Which collection the document is in, or will go to."""
    if stored:
        st.badge(
            f"Saved in “{_name(stored.collection.name)}”", icon=":material/check:", color="green"
        )
        return
    names = [FIRST_COLLECTION]
    with errors():
        names = [collection.name for collection in Collection.all()] or names
    if st.session_state.get(TARGET) not in names:
        st.session_state[TARGET] = names[0]
    st.selectbox(
        "Collection",
        names,
        format_func=lambda name: f"Save corrections in “{name}”",
        key=TARGET,
        persist_state="session",
        label_visibility="collapsed",
        width=270,
    )


def edits(desk: Desk, editor: Editor) -> None:
    """What can be done with the selected words."""
    result = editor.result
    if (selected := state.selection(result)) is None:
        st.caption(
            "Click an event, in the text or in the hierarchy, to correct it. Click or drag over "
            "other words to add one."
        )
        return
    stretch = selected.start, selected.end
    words = f"“{_name(result.text[selected.start : selected.end])}”"

    def button(label: str, key: str | None, edit: Callable[[], Work], place: int = 0) -> None:
        st.button(label, f"predict.edit.{label}.{place}", on_click=desk.saving(edit), shortcut=key)

    if (mention := selected.mention) is None:
        button(f"Add {words} as an event", "A", partial(editor.add_mention, *stretch))
    elif selected.action:
        st.markdown(f":primary[**{_WAITING[selected.action][1].format(words)}**]")
        label = "Done" if selected.action == state.ADD_PARTS else "Cancel"
        st.button(label, on_click=state.select, args=(result, stretch), shortcut="Esc")
    else:
        for action, (key, _) in _WAITING.items():
            st.button(action, on_click=state.select, args=(result, stretch, action), shortcut=key)
        if len(editor.event(mention)) > 1:
            button("Split off", "S", partial(editor.split, mention))
        for place, whole in enumerate(editor.wholes(mention)[:_MOST_WHOLES]):
            unlink, reverse = (None, None) if place else ("U", "V")
            label = f"Unlink from “{_name(whole.text, 14)}”"
            button(label, unlink, partial(editor.unlink, whole, mention), place)
            button("Reverse", reverse, partial(editor.reverse, whole, mention), place)
        button(f"Remove {words}", "X", partial(editor.remove_mention, mention))


def _name(text: str, length: int = 20) -> str:
    return plain(isolated(shortened(text, length)))
