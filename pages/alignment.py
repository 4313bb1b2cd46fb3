"""Why a pair got its label, and what would change it."""

import streamlit as st

from subevent_core import ui

st.title("Alignment", anchor=False)
lens = ui.lens()


def main() -> None:
    # These import PyTorch, so they wait until the title and the model's progress are shown.
    from subevent_core.analysis.what_if import ask, explanation
    from subevent_core.figures.alignment_view import AlignmentView
    from subevent_core.ui.alignment.pair import document_picker, follow_link, pair_picker
    from subevent_core.ui.alignment.view import show_view
    from subevent_core.ui.alignment.what_if import WhatIfControls
    from subevent_core.ui.cases.widgets import case_form

    with st.container():
        follow_link()
    with st.container(horizontal=True):
        given = document_picker()
        scores = lens.scores(given)
        pair = pair_picker(scores)
    what_if = WhatIfControls(scores.document, pair, lens.head.config.pruning)
    what_if.draw()
    with st.container():
        ui.notes(scores.document)
    if refused := what_if.refused():
        st.toast(ui.plain(refused), icon=":material/error:", duration="long")

    alignment, before = ask(lens, scores.document, *pair, what_if.changes)
    view = AlignmentView(alignment, before, gold=given)
    show_view(view, key="alignment.view", on_change=what_if.asked)

    with st.container(horizontal=True):
        st.download_button("Download as HTML", view.html, "alignment.html", on_click="ignore")
        st.download_button("Download as JSON", view.json, "alignment.json", on_click="ignore")
        with st.popover("Save as a case"):
            case_form(scores.document, *pair, explanation.gold(given, *pair) or alignment.label)


main()
