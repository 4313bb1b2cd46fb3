"""Two files of predictions on the Compare page, with no gold."""

from functools import partial

import streamlit as st

from subevent_core import formats
from subevent_core.analysis.disagreement import Difference, Disagreement, of_files
from subevent_core.figures import palette
from subevent_core.figures.text import Highlight, running_text
from subevent_core.formats import predictions
from subevent_core.ui.shell import drafts
from subevent_core.ui.shell.callbacks import controlled
from subevent_core.ui.shell.display import show_html
from subevent_core.ui.shell.messages import plain
from subevent_core.ui.shell.state import read_link, write_link

#: The URL parameter that says that files are compared, and holds their key in `drafts`.
FILES = "files"
_BOXES = {
    "Predictions A": "JSON Lines as `subevent predict` writes them, or a table of relations.",
    "Predictions B": None,
    "Their documents, if both are tables": "Tables hold no texts, so these show each pair's words.",
}
_Files = dict[str, tuple[str, bytes]]
_AROUND = 200


def chosen() -> bool:
    """Whether the reader compares files, and not runs."""
    ways = ["Two runs on gold data", "Two files, with no gold"]
    files = FILES in read_link()
    st.segmented_control(
        "Compare",
        ways,
        required=True,
        label_visibility="collapsed",
        **controlled(
            "compare.way", ways[files], lambda _: write_link({} if files else {FILES: "0"})
        ),
    )
    return files


def uploaded() -> Disagreement | None:
    """The boxes for the files, and their differences once there are two."""

    def held() -> _Files:
        return drafts.kept(read_link().get(FILES, ""), _Files) or {}

    def keep(box: str) -> None:
        files = {name: file for name, file in held().items() if name != box}
        if file := st.session_state[f"compare.{box}"]:
            files[box] = file.name, file.getvalue()
        write_link({FILES: drafts.keep(files)})

    files = held()
    for column, (box, hint) in zip(st.columns(len(_BOXES)), _BOXES.items(), strict=True):
        column.file_uploader(box, key=f"compare.{box}", on_change=keep, args=(box,), help=hint)
        if box in files and not st.session_state[f"compare.{box}"]:  # As after a reload.
            column.caption(plain(files[box][0]))
    return _compared(files) if files.keys() >= set(list(_BOXES)[:2]) else None


def differences(found: Disagreement) -> None:
    """The pairs that differ, and the chosen one in its text."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(" ".join([found.described(), *found.notes])), width="content")
        st.download_button(
            "CSV", found.csv, "differences.csv", on_click="ignore", icon=":material/download:"
        )
    if not (rows := found.differences):
        st.success("The two files agree on every pair.")
        return
    left, right = st.columns([3, 2], gap="medium")
    chosen = left.dataframe(
        {
            "Document": [row.document for row in rows],
            "Source": [row.source for row in rows],
            "Target": [row.target for row in rows],
            "A says": [_said(row.first, row.first_probability) for row in rows],
            "B says": [_said(row.second, row.second_probability) for row in rows],
        },
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        key=f"compare.differences.{read_link()[FILES]}",
    ).selection.rows
    index = next(iter(chosen), 0)
    if text := found.texts[index]:
        with right.container(border=True, height=400):
            show_html(_in_text(text, rows[index]))


@st.cache_resource(max_entries=2, show_spinner="Comparing")
def _compared(files: _Files) -> Disagreement:
    first, second, texts = (files.get(box) for box in _BOXES)
    readers = [
        partial(predictions.read_bytes, file[1], file[0]) for file in (first, second) if file
    ]
    return of_files(readers[0], readers[1], formats.read_bytes(texts[1], texts[0]) if texts else ())


def _said(label: str, probability: float | None) -> str:
    return f"{palette.LABELS[label].mark} {label}" + (f" {probability:.2f}" if probability else "")


def _in_text(text: str, pair: Difference) -> str:
    ends = ((pair.source_start, pair.source), (pair.target_start, pair.target))
    marks = [Highlight(at, at + len(name), palette.MENTION) for at, name in ends if at is not None]
    if not marks:
        return running_text(text, ())
    start = text.rfind(" ", 0, max(marks[0].start - _AROUND, 0)) + 1
    end = text.find(" ", marks[-1].end + _AROUND)
    return running_text(text, marks, start, end if end > 0 else None)
