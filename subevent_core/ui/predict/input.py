"""The Predict page's ways to choose a text: type it, pick an example or upload a file."""

from dataclasses import replace

import streamlit as st

from subevent_core import formats, limits
from subevent_core.document import LANGUAGES, Document
from subevent_core.errors import LensError
from subevent_core.figures.text import isolated, shortened
from subevent_core.ui.shell.messages import errors
from subevent_core.ui.shell.state import EXAMPLES, current_document, examples, set_document

_TEXT, _TYPED, _LANGUAGE = "predict.text", "predict.typed", "predict.language"
_UPLOADS, _UPLOADED, _ERROR = "predict.uploads", "predict.uploaded", "predict.error"
_DETECT = "detect"


def choose_text() -> Document:
    """Draw the text box and the row under it, and return the current document."""
    document, state = current_document(), st.session_state
    if state.get(_TEXT) != document.text:
        state[_TEXT] = document.text
    if state.get(_LANGUAGE) != document.language:
        state[_LANGUAGE] = _DETECT
    st.text_area(
        "Text",
        key=_TEXT,
        on_change=_typed,
        height=130,
        placeholder=f"Paste an article in {', '.join(LANGUAGES.values())}.",
        label_visibility="collapsed",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # Pressing it takes the focus from the text box, which then sends its text.
        st.button("Find events", type="primary", icon=":material/account_tree:")
        _picker("Example", examples(), document, EXAMPLES)
        st.selectbox(
            "Language",
            [_DETECT, *LANGUAGES],
            format_func=lambda code: LANGUAGES.get(code, "Detect language"),
            key=_LANGUAGE,
            on_change=_language_chosen,
            persist_state="session",
            label_visibility="collapsed",
            width=170,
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
        if len(uploaded := state.get(_UPLOADED, ())) > 1:
            _picker("Uploaded document", uploaded, document, None)
        if (typed := state.get(_TYPED, "")).strip() and typed != document.text:
            st.button("Back to your text", on_click=_typed, args=(typed,), type="tertiary")
    with st.container(), errors():
        if error := state.pop(_ERROR, None):
            raise error
    return document


def _picker(
    label: str, documents: tuple[Document, ...], current: Document, corpus: str | None
) -> None:
    key = f"predict.{label}"

    def picked() -> None:
        if (index := st.session_state[key]) is not None:
            set_document(documents[index] if corpus else _overridden(documents[index]), corpus)

    def title(index: int) -> str:
        document = documents[index]
        kind = LANGUAGES[document.language] if corpus and document.language else document.id
        line = shortened(document.text[:200].strip().partition("\n")[0], 50)
        return f"{shortened(kind)}: {isolated(line)}" if corpus else f"{index + 1}. {kind}"

    same = (n for n, d in enumerate(documents) if (d.id, d.text) == (current.id, current.text))
    st.session_state[key] = next(same, None)
    st.selectbox(
        label,
        range(len(documents)),
        index=None,
        format_func=title,
        key=key,
        on_change=picked,
        placeholder="Try an example" if corpus else f"{len(documents):,} uploaded documents",
        label_visibility="collapsed",
        width=330 if corpus else 220,
    )


def _typed(text: str | None = None) -> None:
    st.session_state[_TYPED] = typed = st.session_state[_TEXT] if text is None else text
    set_document(_overridden(Document("text", typed)))


def _language_chosen() -> None:
    set_document(_overridden(replace(current_document(), language=None)))


def _overridden(document: Document) -> Document:
    language = st.session_state.get(_LANGUAGE, _DETECT)
    return document if language == _DETECT else replace(document, language=language)


def _uploaded(key: str) -> None:
    files = {file.name: file.getvalue() for file in st.session_state[key]}
    # New keys close the menu and empty it, so that a bad file does not come again with the next.
    st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1
    try:
        documents = tuple(formats.read_uploads(files))
    except LensError as error:
        st.session_state[_ERROR] = error
        return
    if documents:
        st.session_state[_UPLOADED] = documents
        set_document(_overridden(documents[0]))
