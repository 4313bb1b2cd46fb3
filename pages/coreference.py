"""Which event mentions are the same event, and which are part of which, across articles."""

import streamlit as st

from subevent_core.ui.coreference import articles, graph, pairs

st.title("Dutch coreference", anchor=False)
st.caption("Whether two mentions are one event, a whole and its part, or neither.")

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    views = ("Two mentions", "Articles", "Pair table")
    view = st.segmented_control(
        "Input", views, default=views[0], required=True, key="view", bind="query-params"
    )
    model = pairs.choose_model()

if view == "Two mentions":
    pairs.verdict(model, pairs.typed_pair())
elif view == "Articles":
    graph.explore(model, articles.chosen())
else:
    pairs.table(model)
