"""Paste a text and see its event hierarchy."""

import streamlit as st

from subevent_core import ui
from subevent_core.ui.predict import input as predict_input
from subevent_core.ui.predict import state, views

state.follow_click()

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Predict", anchor=False, width="content")
    st.caption("Which events in a text are part of which. Paste your own, or try an example.")

document = predict_input.choose_text()
result = state.prediction(document)

with st.container():
    ui.notes(result)
    passage = views.choose_passage(result)

left, right = st.columns([5, 6], gap="large")
with left:
    views.events(result, passage)
with right:
    threshold = views.hierarchy(result, passage)

views.relations(result, threshold)
