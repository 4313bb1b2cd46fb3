"""The document that is open on the Predict page, and the saving of its corrections."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import ref

import streamlit as st
from msgspec import structs

from subevent_core.analysis.editing import Editor, begun, collecting
from subevent_core.analysis.editing.revision import revised
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats.store.collections import Collection, Stored
from subevent_core.formats.store.work import CORRECTED, NEW, Work
from subevent_core.nn import models
from subevent_core.ui.predict import opening
from subevent_core.ui.shell.callbacks import guarded
from subevent_core.ui.shell.jobs import latest
from subevent_core.ui.shell.loading import is_loaded, lens, model_name, parser_name
from subevent_core.ui.shell.messages import errors, plain
from subevent_core.ui.shell.state import current_corpus, current_document, examples, set_document

if TYPE_CHECKING:
    from subevent_core.lens import Lens

FIRST_COLLECTION = "corrections"
#: The name of the collection that a first correction goes to.
TARGET = "predict.collection"
_RESULT = "predict.result"
_PASTED = "text"


@dataclass(frozen=True)
class Desk:
    """`stored` is None until the first correction."""

    work: Work
    stored: Stored | None

    @classmethod
    def open(cls) -> "Desk":
        """The current document as its collection has it now, if one has it."""
        document, stored = current_document(), None
        if collection := Collection.of_source(current_corpus()):
            with errors():
                stored = collection.get(document.id)
            if stored is None:
                set_document(document)
        else:
            with suppress(InputError):  # Saving will say what is wrong with the store.
                stored = Collection.holding(document)
        if stored:
            open_stored(stored)
        return cls(stored.work if stored else begun(document), stored)

    def stand_in(self) -> Editor | None:
        """The first example's saved result, for as long as the default model is not loaded."""
        default = (model_name(), parser_name()) == (models.DEFAULT, models.PARSERS[0])
        if default and self.work == begun(examples()[0]) and not is_loaded():
            return Editor(self.work, saved) if (saved := opening.result()) else None
        return None

    def editor(self) -> Editor:
        """What the chosen model adds. It is kept, so that a click costs no model run."""
        text = self.work.document.text
        if not text.strip():
            raise InputError(
                "There is no text yet. Paste an article, upload a file or try an example."
            )
        model = lens()
        task = latest(_RESULT, (ref(model), self.work), lambda _: Editor.of(self.work, model))
        editor = task.result(f"Reading {len(text.split()):,} words…")
        stored = self.stored
        if stored and self.work.status == CORRECTED and stored.result != editor.to_store():
            stored.collection.refresh(stored, editor.to_store())
            open_stored(replace(stored, result=editor.to_store()))
        return editor

    def save(self, work: Work) -> None:
        """Store a correction. The first one puts the document in a collection."""
        editor = Editor.of(work, _lens())
        if self.stored:
            self.stored.collection.change(self.stored, work, editor.to_store())
            return
        before = self.work
        if before.document.id == _PASTED:
            name = " ".join(before.document.text[:60].split()[:6]) or _PASTED
            before = structs.replace(before, document=replace(before.document, id=name))
        collection = Collection(st.session_state.get(TARGET) or FIRST_COLLECTION)
        open_stored(collecting.save(collection, before, editor))
        st.toast(f"Saved in the collection “{plain(collection.name)}”", icon=":material/check:")

    def saving(self, edit: Callable[[], Work]) -> Callable[[], None]:
        """A callback that makes an edit and saves it."""
        return guarded(lambda: self.save(edit()))

    def undo(self) -> None:
        if (stored := self.stored) and stored.earlier:
            stored.collection.undo(stored, Editor.of(stored.earlier, _lens()).to_store())

    def set_language(self, language: str | None) -> None:
        """For this document alone. None has it detected."""
        document = replace(self.work.document, language=language)
        if self.stored:
            self.save(structs.replace(self.work, document=document))
        else:
            set_document(document)

    def set_text(self, text: str, keep: Callable[[Document], None]) -> None:
        """Carry the corrections over to a changed text, or else open it as a new one.

        Args:
            keep: Is given the new document first, so that it is not lost if saving fails.
        """
        work = revised(self.work, text)
        keep(document := work.document if work else Document(_PASTED, text))
        if not (work and self.stored):
            set_document(document)
            return
        self.save(work)
        if len(work.added) < len(self.work.added):
            st.toast(
                "Some corrections went with the words that you changed. Undo brings both back.",
                icon=":material/info:",
                duration="long",
            )


def open_stored(stored: Stored) -> None:
    """Make a collection's document the one that every page works on."""
    set_document(stored.result, stored.collection.source("all" * (stored.work.status == NEW)))


def _lens() -> "Lens":
    """The model of the last run. Asking for it anew in a callback would shift the whole page."""
    asked, _ = st.session_state.get(_RESULT, (None, None))
    return (asked and asked[0]()) or lens()
