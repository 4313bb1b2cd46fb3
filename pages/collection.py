"""The documents that the user has corrected, and a model trained on them."""

import streamlit as st

from subevent_core.ui.collections import documents, train

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Collections", anchor=False, width="content")
    st.caption("Your own documents: correct them, export them, and train a model on them.")

with st.container(horizontal=True, vertical_alignment="bottom"):
    if collection := documents.choose():
        documents.add(collection)
        documents.export(collection)
        documents.manage(collection)

if collection:
    rows = collection.rows()
    with st.container():
        train.panel(collection, rows)
    documents.table(collection, rows)
else:
    st.info(
        "There is no collection yet. Your first correction on the Predict page starts one. Or "
        "press New, and add your own files."
    )
