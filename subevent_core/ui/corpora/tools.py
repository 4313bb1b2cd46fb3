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
    """Cohen's kappa between each two annotators, whose files are uploaded in a box each."""
    uploads: dict[int, dict[str, bytes]] = st.session_state.setdefault("corpora.uploads", {})

    def keep(number: int) -> None:  # An uploader forgets its files when it leaves the screen.
        files = st.session_state[f"corpora.annotator.{number}"] or []
        uploads[number] = {file.name: file.getvalue() for file in files}

    st.markdown(
        "Put all of an annotator's files in one box: JSON Lines, tsvx, HiEve XML, or brat with "
        "its .txt files."
    )
    last = max((number for number, files in uploads.items() if files), default=0)
    with st.container(horizontal=True):
        for number in range(1, max(last + 1, 2) + 1):
            st.file_uploader(
                f"Annotator {number}",
                accept_multiple_files=True,
                key=f"corpora.annotator.{number}",
                on_change=keep,
                args=(number,),
                width=320,
            )
    if len(given := {number: files for number, files in sorted(uploads.items()) if files}) > 1:
        with errors():
            _agreements(_pairwise(given))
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
def _pairwise(uploads: dict[int, dict[str, bytes]]) -> list[Agreement]:
    """brat's .txt files serve every annotator. An annotator with one file is named after it."""
    texts = {
        n: data for files in uploads.values() for n, data in files.items() if n.endswith(".txt")
    }
    names, documents = [], []
    for number, files in uploads.items():
        own = {name: data for name, data in files.items() if name not in texts}
        names.append(next(iter(own)) if len(own) == 1 else f"Annotator {number}")
        for text in [f"{PurePath(name).stem}.txt" for name in own if name.endswith(".ann")]:
            if text in texts or len(texts) == 1:
                own[text] = files.get(text) or texts.get(text) or next(iter(texts.values()))
        documents.append(formats.read_uploads(own))
    return pairwise(dict(zip(distinct_names(names), documents, strict=True)))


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
