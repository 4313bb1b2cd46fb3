"""The forms that store and edit the user's own cases."""

import streamlit as st

from subevent_core.analysis.cases import Case, own
from subevent_core.analysis.what_if import Changes, ask, explanation
from subevent_core.document import LABELS, Document
from subevent_core.figures import palette
from subevent_core.ui.alignment.pair import event_names
from subevent_core.ui.shell.loading import lens
from subevent_core.ui.shell.messages import errors, plain
from subevent_core.ui.shell.state import current_document


def new_case() -> None:
    """Make a case of any text."""
    current = current_document()
    text = st.text_area("Text", current.text, height=130)
    document = lens().prepare(current if text == current.text else text)
    names = event_names(document)
    if len(names) < 2:
        st.info("This text has fewer than two events. Mark more on the Predict page.")
        return
    with st.container(horizontal=True):
        source = st.selectbox("First event", names, format_func=names.__getitem__)
        target = st.selectbox("Second event", names, 1, format_func=names.__getitem__)
    _save(document, (source, target), LABELS[0], ())


def save_pair(
    given: Document, pair: tuple[str, str], heads: tuple[tuple[int, int | None], ...]
) -> None:
    """Store a pair with its corrected heads. The label on offer owes nothing to other what-ifs."""
    alignment, before = ask(lens(), given, *pair, Changes(heads=heads))
    expected = explanation.gold(given, *pair) or alignment.label
    _save((before or alignment).document, pair, expected, heads)


def edit(case: Case) -> None:
    """Change a stored case."""
    with st.form(f"cases.form.{case.id}", border=False):
        fields = _fields(case.title, case.expected, case.note)
        text = st.text_area("Text", case.text)
        if st.form_submit_button("Save changes", type="primary"):
            with errors():
                own.edit(case, text=text, **fields)
                st.rerun()


def _save(
    document: Document,
    pair: tuple[str, str],
    expected: str,
    heads: tuple[tuple[int, int | None], ...],
) -> None:
    with st.form("cases.form", border=False):
        fields = _fields("", expected, "")
        if st.form_submit_button("Save case", type="primary"):
            with errors():
                case = own.add(document, *pair, heads=heads, **fields)
                st.toast(f"Saved under Case studies as “{plain(case.title)}”.", duration="long")


def _fields(title: str, expected: str, note: str) -> dict[str, str]:
    return {
        "title": st.text_input("Title", title, max_chars=max(80, len(title))),
        "expected": st.selectbox(
            "Expected label",
            LABELS,
            LABELS.index(expected),
            format_func=lambda name: f"{name}: the first {palette.LABELS[name].meaning} the second",
        ),
        "note": st.text_area("Note", note, height=70),
    }
