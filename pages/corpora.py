"""What the corpora hold, how annotators agree, and where to get the public ones."""

import streamlit as st

from subevent_core.ui.corpora import tools, views

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Corpora", anchor=False, width="content")
    st.caption("What the labelled data holds, how annotators agree, and where to get more.")

view = st.segmented_control(
    "View",
    ["Statistics", "Documents", "Agreement", "Download"],
    default="Statistics",
    required=True,
    key="corpora.view",
    persist_state="session",
    label_visibility="collapsed",
)

if view == "Statistics":
    views.statistics(views.choose_corpus())
elif view == "Documents":
    views.browser(views.choose_corpus())
elif view == "Agreement":
    tools.agreement()
else:
    tools.downloads()
