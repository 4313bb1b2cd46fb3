"""Choosing a collection, and listing, adding and exporting its documents."""

from collections import Counter
from functools import partial

import streamlit as st

from subevent_core import formats, limits, paths
from subevent_core.analysis.editing import collecting
from subevent_core.formats.store.collections import Collection, Row, Stored
from subevent_core.formats.store.work import CORRECTED, NEW, REVIEWED
from subevent_core.ui.predict.desk import TARGET, open_stored
from subevent_core.ui.shell.callbacks import controlled, guarded
from subevent_core.ui.shell.loading import lens, model_name
from subevent_core.ui.shell.messages import plain
from subevent_core.ui.shell.state import read_link, write_link

#: How many more documents the model reads before it offers the next one.
_AHEAD = 10
_CHOSEN, _ASKED, _UPLOADS = "collections.chosen", "collections.asked", "collections.uploads"
_EXPORTS = {
    "json": "JSON Lines",
    "csv": "CSV of relations",
    "graphml": "GraphML",
    "maven": "MAVEN-ERE",
    "brat": "brat",
}
_PARTS = {"": "Corrected", "reviewed": "Reviewed only", "all": "All"}


def choose() -> Collection | None:
    """The collection that the URL names, else the one last changed. Also starts a new one."""

    def show(name: str) -> None:
        st.session_state[TARGET] = name
        write_link({"name": name})

    def create() -> None:
        Collection(name := st.session_state["collections.new"].strip()).create()
        show(name)

    names = [collection.name for collection in Collection.all()]
    wanted = (read_link().get("name"), st.session_state.get(TARGET), *names)
    name = next((name for name in wanted if name in names), None)
    if name:
        write_link({"name": name})
        st.selectbox("Collection", names, width=280, **controlled(_CHOSEN, name, show))
    with st.popover("New", icon=":material/add:"), st.form("collections.create", border=False):
        st.text_input("Name of the new collection", key="collections.new")
        st.form_submit_button("Create", on_click=guarded(create))
    return Collection(name) if name else None


def add(collection: Collection) -> None:
    key = f"collections.files.{st.session_state.get(_UPLOADS, 0)}"

    def uploaded() -> None:
        files = {file.name: file.getvalue() for file in st.session_state[key]}
        st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1
        documents = formats.read_uploads(files)
        added = len(collecting.add(collection, documents))
        known = f" {len(documents) - added:,} were there already." * (added < len(documents))
        st.toast(f"Documents added: {added:,}.{known}", icon=":material/check:")

    with st.popover("Add documents", icon=":material/upload_file:", key=f"{key}.menu"):
        st.file_uploader(
            "Any files that Predict reads. A document with gold relations counts as reviewed.",
            accept_multiple_files=True,
            key=key,
            on_change=guarded(uploaded),
            max_upload_size=limits.MAX_FILE_BYTES // 2**20,
        )


def export(collection: Collection) -> None:
    """Each file is made when its button is pressed."""

    def content(part: str, format: str) -> bytes:
        return collecting.exported(collection.documents(part), format)

    with st.popover("Export", icon=":material/download:"):
        part = st.radio("Documents", _PARTS, format_func=_PARTS.__getitem__, horizontal=True)
        stem = "".join(c if c.isalnum() or c in "-_" else "_" for c in collection.name[:80])
        for format, label in _EXPORTS.items():
            name = f"{stem}.{collecting.FORMATS[format]}"
            made = partial(content, part, format)
            st.download_button(label, made, name, on_click="ignore", width="stretch")


def manage(collection: Collection) -> None:
    def rename() -> None:
        write_link({"name": collection.rename(st.session_state["collections.name"].strip()).name})

    def delete() -> None:
        st.session_state["collections.sure"] = False
        collection.delete()

    with st.popover("Manage", icon=":material/folder:"), st.container(width=340):
        with st.form("collections.rename", border=False):
            st.text_input("New name", key="collections.name")
            st.form_submit_button("Rename", on_click=guarded(rename))
        sure = st.checkbox(
            f"Delete “{plain(collection.name)}” and its corrections for good",
            key="collections.sure",
        )
        st.button("Delete the collection", on_click=guarded(delete), disabled=not sure)


def table(collection: Collection, rows: list[Row]) -> None:
    """The documents, with the ways to open one and to remove some."""
    if not rows:
        st.info("This collection is empty. Add documents, or correct one on the Predict page.")
        return
    counts, model = Counter(row.status for row in rows), model_name()
    asked, waiting = None, sum(row.status != REVIEWED and row.judge != model for row in rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        said = ", ".join(f"{counts[status]:,} {status}" for status in (REVIEWED, CORRECTED, NEW))
        st.markdown(f"**Documents**: {said}", width="content")
        if counts[REVIEWED] < len(rows) and st.button("Open the least sure", type="primary"):
            asked = next_document(collection)
        if waiting and st.button(f"Rate {waiting:,} more", help=_DOUBT):
            _rate(collection, None)
            st.rerun()
        removal = st.container(width="content")

    def clicked() -> None:
        st.session_state[_ASKED] = rows[st.session_state["collections.open"].row].id

    chosen = st.dataframe(
        {
            "Open": ["Open"] * len(rows),
            "Document": [row.id for row in rows],
            "Status": [row.status for row in rows],
            "Doubt": [row.doubt if row.judge == model else None for row in rows],
            "Changed": [row.changed[:16].replace("T", " ") for row in rows],
            "Begins": [row.opening for row in rows],
        },
        column_config={
            "Open": st.column_config.ButtonColumn(
                "", type="tertiary", key="collections.open", on_click=clicked
            ),
            "Doubt": st.column_config.NumberColumn(format="%.2f", help=_DOUBT),
        },
        hide_index=True,
        placeholder="–",
        height=420 if len(rows) > 11 else "content",
        on_select="rerun",
        # A selection is of row numbers, so it must not outlast the list.
        key=f"collections.table.{hash((collection.name, *(row.id for row in rows)))}",
    ).selection.rows
    if chosen:
        with removal.popover(f"Remove {len(chosen):,}", icon=":material/delete:"):
            remove = guarded(lambda: collection.remove(rows[index].id for index in chosen))
            st.button("Remove them and their corrections for good", on_click=remove)
    if (id := st.session_state.pop(_ASKED, None)) is not None:
        asked = collection.get(id)
    if asked:
        open_stored(asked)
        st.switch_page(paths.PROJECT / "pages" / "predict.py")


def next_document(collection: Collection, *, but: str | None = None) -> Stored | None:
    """The document that the sidebar's model is least sure of, once it has read a few more."""
    _rate(collection, _AHEAD)
    id = collecting.least_sure(collection, model_name(), but=but)
    return None if id is None else collection.get(id)


def _rate(collection: Collection, most: int | None) -> None:
    model, bar = lens(), st.empty()

    def progress(done: int, total: int) -> None:
        bar.progress(done / total, f"Reading {done + 1:,} of {total:,}", width=200)

    collecting.rate(collection, model, most=most, progress=progress)
    bar.empty()


_DOUBT = (
    "The model reads each document, and its doubt is the number of pairs that it expects to have "
    "wrong, for each mention."
)
