"""Why a pair got its label, and what would change it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from subevent_core import ui

top = st.container(horizontal=True, vertical_alignment="center")
top.title("Alignment", anchor=False)
lens = ui.lens()


def main() -> None:
    # These import PyTorch, so they wait until the title and the model's progress are shown.
    from subevent_core.analysis.what_if import ask
    from subevent_core.figures.alignment_view import AlignmentView
    from subevent_core.ui.alignment import editing
    from subevent_core.ui.alignment import pair as place
    from subevent_core.ui.alignment.link import Address
    from subevent_core.ui.alignment.view import Views
    from subevent_core.ui.alignment.what_if import WhatIfControls
    from subevent_core.ui.cases.forms import save_pair

    link, views = Address(), Views(lens)
    messages, pickers = st.container(), st.container(horizontal=True)
    with link.completed():
        with messages:
            place.follow(link)
        with pickers:
            given = place.document_picker(link)
        document = lens.prepare(given)
        with messages:
            what_if = WhatIfControls(link, document, lens.head.config.pruning)
        with pickers:
            pair = place.pair_picker(link, lens.scores(given, protocol=what_if.protocol))
    changes, protocol = what_if.changes, what_if.protocol
    with messages:
        place.whose(link, protocol)
        ui.notes(document)
    with top:
        edits, controls = editing.toggle(link, document, pair), st.toggle("What if")
        what_if.reset_button()
    with st.container():
        if controls:
            what_if.draw()

    if edits:
        editing.compare(link, views, document, pair, changes, protocol)
    else:
        view = AlignmentView(*ask(lens, document, *pair, changes, protocol=protocol), gold=given)
        views.show(view, key="alignment.view", on_change=what_if.asked)

        def whole(form: str) -> str:
            measured = replace(view, alignment=lens.with_evidence(view.alignment))
            return measured.html() if form == "html" else measured.json()

        with st.container(horizontal=True):
            for form in ("html", "json"):
                label, name = f"Download as {form.upper()}", f"alignment.{form}"
                st.download_button(label, partial(whole, form), name, on_click="ignore")
            with st.popover("Save as a case"):
                save_pair(given, pair, changes.heads)
    views.finish()


main()
