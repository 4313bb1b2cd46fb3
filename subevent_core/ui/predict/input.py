"""The Predict page's ways to choose a text: type it, pick an example or upload a file."""

import streamlit as st

from subevent_core import formats, limits
from subevent_core.document import LANGUAGES, Document
from subevent_core.errors import LensError
from subevent_core.figures.text import isolated, language_name, shortened
from subevent_core.formats.store.work import digest
from subevent_core.ui.predict.address import FILES, TYPED, held, hold
from subevent_core.ui.predict.desk import Desk
from subevent_core.ui.predict.editing import whereabouts
from subevent_core.ui.shell.callbacks import controlled, guarded
from subevent_core.ui.shell.messages import errors
from subevent_core.ui.shell.state import EXAMPLES, examples, set_document

_TEXT, _UPLOADS, _ERROR = "predict.text", "predict.uploads", "predict.error"
_DETECT = "detect"


def choose_text(desk: Desk) -> None:
    """Draw the text box and the row under it."""
    document, state = desk.work.document, st.session_state

    def typed() -> None:
        desk.set_text(state[_TEXT], lambda new: hold(TYPED, (new,)))

    if state.get(_TEXT) != document.text:  # Setting it on every run would undo what is being typed.
        state[_TEXT] = document.text
    st.text_area(
        "Text",
        height=110,
        placeholder=f"Paste an article in {', '.join(LANGUAGES.values())}.",
        label_visibility="collapsed",
        key=_TEXT,
        on_change=guarded(typed),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # Pressing it takes the focus from the text box, which then sends its text.
        st.button("Find events", type="primary", icon=":material/account_tree:")
        _picker("Example", examples(), document, EXAMPLES)
        st.selectbox(
            "Language",
            dict.fromkeys([_DETECT, *LANGUAGES, document.language or _DETECT]),
            format_func=lambda code: "Detect language" if code == _DETECT else language_name(code),
            label_visibility="collapsed",
            width=160,
            **controlled(
                "predict.language",
                document.language or _DETECT,
                lambda code: desk.set_language(None if code == _DETECT else code),
            ),
        )
        uploader = f"predict.files.{state.get(_UPLOADS, 0)}"
        with st.popover("Upload", icon=":material/upload_file:", key=f"{uploader}.menu"):
            st.file_uploader(
                "Text, JSON Lines, a table with a `text` column, CoNLL-U, tsvx or both brat files. "
                "A file's own mentions are used.",
                accept_multiple_files=True,
                key=uploader,
                on_change=_uploaded,
                args=(uploader,),
                max_upload_size=limits.MAX_FILE_BYTES // 2**20,
            )
        if (uploaded := held(FILES)) and [d.text for d in uploaded[:2]] != [document.text]:
            _picker("Uploaded document", uploaded, document, None)
        for own in held(TYPED):
            if own.text.strip() and own.text != document.text:
                st.button("Back to your text", on_click=set_document, args=(own,), type="tertiary")
        whereabouts(desk.stored)
    with st.container(), errors():
        if error := state.pop(_ERROR, None):
            raise error


def _picker(
    label: str, documents: tuple[Document, ...], current: Document, corpus: str | None
) -> None:
    def picked(index: int | None) -> None:
        if index is not None:
            set_document(documents[index], corpus)

    def title(index: int) -> str:
        document = documents[index]
        kind = LANGUAGES[document.language] if corpus and document.language else document.id
        line = shortened(document.text[:200].strip().partition("\n")[0], 50)
        return f"{shortened(kind)}: {isolated(line)}" if corpus else f"{index + 1}. {kind}"

    same = [n for n, document in enumerate(documents) if document.text == current.text]
    shown = max(same, key=lambda n: documents[n].id == current.id, default=None)
    st.selectbox(
        label,
        range(len(documents)),
        index=None,
        format_func=title,
        placeholder="Try an example" if corpus else f"{len(documents):,} uploaded",
        label_visibility="collapsed",
        width=250 if corpus else 180,
        **controlled(f"predict.{label}", shown, picked),
    )


def _uploaded(key: str) -> None:
    files = {file.name: file.getvalue() for file in st.session_state[key]}
    # New keys close the menu and empty it, so that a bad file does not come again with the next.
    st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1
    try:
        if documents := formats.read_uploads(files):
            hold(FILES, tuple({(d.id, digest(d)): d for d in (*held(FILES), *documents)}.values()))
            set_document(documents[0])
    except LensError as error:
        st.session_state[_ERROR] = error
