"""Paste a text and see its event hierarchy."""

import streamlit as st

from subevent_core import ui
from subevent_core.ui import predict_input, predict_state, predict_views

predict_state.follow_click()

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Predict", anchor=False, width="content")
    st.caption("Which events in a text are part of which. Paste your own, or try an example.")

document = predict_input.choose_text()
result = predict_state.prediction(document)

with st.container():
    ui.notes(result)
    passage = predict_views.choose_passage(result)

left, right = st.columns([5, 6], gap="large")
with left:
    predict_views.events(result, passage)
with right:
    threshold = predict_views.hierarchy(result, passage)

predict_views.relations(result, threshold)
