"""Worked cases, in which the full model stands beside one that reads the path alone."""

import streamlit as st

from subevent_core import ui

st.title("Case studies", anchor=False)
lens = ui.lens()


def main() -> None:
    # These import PyTorch, so they wait until the title and the model's progress are shown.
    from subevent_core.ui.cases import widgets

    names = ["Cases", "Find cases in a corpus", "Add your own"]
    cases, find, add = st.tabs(names, key="cases.tab", on_change="rerun")
    with cases:
        if cases.open:
            widgets.show_case(widgets.case_picker(widgets.outcomes()))
    with find:
        if find.open:
            widgets.find_cases()
    with add:
        if add.open:
            widgets.new_case()


main()
