"""Worked cases, in which the full model stands beside one that reads the path alone."""

import streamlit as st

from subevent_core import ui

st.title("Case studies", anchor=False)
lens = ui.lens()


def main() -> None:
    # These import PyTorch, so they wait until the title and the model's progress are shown.
    from subevent_core.ui.alignment.link import Address
    from subevent_core.ui.alignment.view import Views
    from subevent_core.ui.cases import forms, widgets

    link, views = Address(), Views(lens)
    link.write()
    names = ["Cases", "Behaviour suite", "Find cases in a corpus", "Add your own"]
    cases, behaviour, find, add = st.tabs(names, **link.choice("tab", names))
    with cases:
        if cases.open:
            widgets.show_case(widgets.case_picker(link, widgets.outcomes()), views)
    with behaviour:
        if behaviour.open:
            widgets.behaviour(link, views)
    with find:
        if find.open:
            widgets.find_cases(link)
    with add:
        if add.open:
            forms.new_case()
    views.finish()


main()
