"""Which event mentions are the same event, and which are part of which, across articles."""

import streamlit as st

from subevent_core.ui import coreference_graph, coreference_pairs

st.title("Dutch coreference", anchor=False)
st.caption("Whether two mentions are one event, a whole and its part, or neither.")

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    views = ("Two mentions", "Articles", "Pair table")
    view = st.segmented_control(
        "Input", views, default=views[0], required=True, key="view", bind="query-params"
    )
    model = coreference_pairs.choose_model()

if view == "Two mentions":
    coreference_pairs.verdict(model, coreference_pairs.typed_pair())
elif view == "Articles":
    coreference_graph.explore(model, coreference_graph.articles())
else:
    coreference_pairs.table(model)
