"""Paste a text, see its event hierarchy, and correct it."""

import streamlit as st

from subevent_core import ui
from subevent_core.ui.predict import address, editing, state, views
from subevent_core.ui.predict.desk import Desk
from subevent_core.ui.predict.input import choose_text

state.follow_click()

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Predict", anchor=False, width="content")
    st.caption("Which events in a text are part of which. Paste your own, or try an example.")

with st.container():
    address.follow()
    desk = Desk.open()
address.show()
choose_text(desk)
stand_in = desk.stand_in()
editor = stand_in or desk.editor()
result = editor.result

with (messages := st.container()):
    ui.notes(result)
    passage = views.choose_passage(result)

left, right = views.panels()
with left:
    views.events_heading(result)
    with views.controls("predict-progress"):
        editing.progress(desk, editor)
with right:
    drawing = views.choose_drawing(result, passage)
with views.controls("predict-edit", gap="xsmall"):
    editing.edits(desk, editor)

left, right = views.panels()
with left:
    views.events(desk, editor, passage, drawing.threshold)
with right:
    views.hierarchy(desk, editor, passage, drawing)

views.relations(desk, editor, drawing.threshold)

if stand_in:
    with messages, ui.errors():
        with st.sidebar:  # Its progress shifts nothing there.
            ui.lens()
        st.rerun()
