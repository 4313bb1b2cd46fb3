"""The parts of the Corpora page that compare annotations and download corpora."""

from dataclasses import asdict
from pathlib import PurePath

import streamlit as st

from subevent_core import formats
from subevent_core.analysis.agreement import Agreement, distinct_names, pairwise
from subevent_core.figures import corpus as drawing
from subevent_core.formats import corpora
from subevent_core.formats.corpora import catalogue
from subevent_core.ui.shell.display import show
from subevent_core.ui.shell.messages import errors, plain


def agreement() -> None:
    """Cohen's kappa between each two uploaded annotations."""

    def keep() -> None:  # An uploader forgets its files when it leaves the screen.
        uploads = st.session_state["corpora.annotations"] or []
        st.session_state["corpora.uploads"] = [(file.name, file.getvalue()) for file in uploads]

    st.file_uploader(
        "Two or more annotations of the same texts, one file for each annotator: "
        "JSON Lines, tsvx, HiEve XML, or brat with its .txt",
        accept_multiple_files=True,
        key="corpora.annotations",
        on_change=keep,
    )
    if files := st.session_state.get("corpora.uploads"):
        with errors():
            _agreements(_pairwise(files))
    st.caption(
        "Documents are matched by their text. The kappa for **events** asks of each word whether "
        "it is in a mention. The kappa for **relations** compares the label of every pair of "
        "mentions that both annotators marked; a pair that is not listed is NOREL. "
        "For folders, run `subevent data agreement FOLDER FOLDER`."
    )


def downloads() -> None:
    """Each public corpus with its licence, and the button that gets it."""
    for corpus in catalogue.CORPORA.values():
        with st.container(border=True):
            about, action = st.columns([5, 1], vertical_alignment="center")
            about.markdown(
                f"**{plain(corpus.title)}** &nbsp;:gray[{plain(corpus.credit)}]  \n"
                f"{plain(corpus.about)}  \n:gray[:small[Licence: {plain(corpus.licence)}.]]"
            )
            if corpora.installed(corpus.name):
                action.badge("Downloaded", icon=":material/check:", color="green")
            elif action.button("Download", key=f"corpora.get.{corpus.name}"):
                with errors():
                    _download(corpus)
    st.caption(
        "Each comes from GitHub at a fixed commit, and is kept only if its checksum is right. "
        "`subevent data get NAME` does the same."
    )


@st.cache_data(max_entries=4, show_spinner="Comparing")
def _pairwise(files: list[tuple[str, bytes]]) -> list[Agreement]:
    texts = {name: data for name, data in files if name.endswith(".txt")}
    annotations = [(name, data) for name, data in files if name not in texts]
    documents = []
    for name, data in annotations:
        uploads, text = {name: data}, f"{PurePath(name).stem}.txt"
        if name.endswith(".ann") and (text in texts or len(texts) == 1):
            uploads[text] = texts.get(text) or next(iter(texts.values()))
        documents.append(formats.read_uploads(uploads))
    names = distinct_names([name for name, _ in annotations])
    return pairwise(dict(zip(names, documents, strict=True)))


def _agreements(found: list[Agreement]) -> None:
    show(drawing.kappas(found))
    number = st.column_config.NumberColumn
    st.dataframe(
        [asdict(entry) for entry in found],
        column_config={
            "first": "First",
            "second": "Second",
            "documents": number("Shared texts"),
            "unshared": number("In one only", help="These are left out."),
            "words": number("Words", format="localized"),
            "event_kappa": number("Event kappa", format="%.3f"),
            "pairs": number("Pairs", format="localized"),
            "relation_kappa": number("Relation kappa", format="%.3f"),
        },
        hide_index=True,
        placeholder="–",
    )


def _download(corpus: catalogue.Corpus) -> None:
    from subevent_core.formats.corpora.downloads import get

    line, received = st.empty(), 0

    def progress(size: int) -> None:
        nonlocal received
        received += size
        line.caption(f"{received / 1e6:,.1f} MB so far. Leaving this page stops the download.")

    with st.spinner("Downloading"):
        get(corpus, progress)
    st.rerun()
