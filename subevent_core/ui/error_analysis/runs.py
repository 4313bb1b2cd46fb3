"""Making, importing and choosing runs."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import streamlit as st

from subevent_core import formats
from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.predictions import Predictions
from subevent_core.analysis.run import Run
from subevent_core.analysis.store import SavedRun, Store, checked_name
from subevent_core.errors import InputError
from subevent_core.formats import corpora
from subevent_core.nn import models
from subevent_core.ui.shell.loading import lens, model_name
from subevent_core.ui.shell.messages import errors, plain

_UPLOAD = "Upload files…"


def load(store: Store, id: str) -> Run:
    """A saved run, shared by all browser tabs, with what was computed from it."""
    return _load(store.folder, id)


@lru_cache(maxsize=4)
def _load(folder: Path, id: str) -> Run:
    return Store(folder).load(id)


def run_names(store: Store) -> dict[str, str]:
    """Each run's id and its names, the newest run first. A name that it lost shows its date."""
    names: dict[str, str] = {}
    taken = set()
    for saved in store.runs():
        dated = f"{saved.name} ({saved.saved[:16].replace('T', ' ')}, {saved.id[:4]})"
        name = dated if saved.name in taken else saved.name
        names[saved.id] = f"{name} = {names[saved.id]}" if saved.id in names else name
        taken.add(saved.name)
    return names


def newest(store: Store) -> SavedRun:
    """The newest run that the user asked for, else the one that `demo` gives."""
    made = {
        _name("demo", model, detect) for model in models.available() for detect in (False, True)
    }
    return next((saved for saved in store.runs() if saved.name not in made), None) or demo(store)


def demo(store: Store, *, detect: bool = False) -> SavedRun:
    """The chosen model's run on the demo corpus, computed unless one is newer than its weights."""
    name, changed = _name("demo", model_name(), detect), int(models.changed(model_name()))
    for saved in store.runs():
        if saved.name == name and datetime.fromisoformat(saved.saved).timestamp() >= changed:
            return saved
    return _evaluate(store, name, Gold.load("demo"), model_name(), detect)


def of_model(store: Store, gold: Gold, model: str) -> SavedRun:
    """Evaluate a model, showing its progress, and save the run."""
    return _evaluate(store, _name(gold.name, model, False), gold, model, False)


def new_run(store: Store, on_saved: Callable[[SavedRun], None]) -> None:
    """The form that evaluates a model, or uploaded predictions, on a corpus or uploaded gold."""
    with st.popover("New run", icon=":material/add:"), st.container(width=380):
        source = st.selectbox("Gold", [*corpora.available(), _UPLOAD])
        files = (
            st.file_uploader("Gold files", accept_multiple_files=True) if source == _UPLOAD else []
        )
        upload, model, detect = None, None, False
        if st.radio("Predictions", ["A model", "A file"], horizontal=True) == "A model":
            names = models.available()
            model = st.selectbox("Model to evaluate", names, names.index(model_name()))
            detect = st.checkbox("Detect the mentions too")
        else:
            upload = st.file_uploader(
                "Predictions file",
                help="JSON Lines as `subevent predict` writes them, or a table with the columns "
                "document, source, target, label and optionally probability.",
            )
        name = st.text_input("Name of the run", placeholder="By default, the gold and the system")
        ready = bool(model or upload) and (source != _UPLOAD or bool(files))
        if not st.button("Evaluate", type="primary", disabled=not ready):
            return
        with errors():
            gold = (
                _uploaded([(f.name, f.getvalue()) for f in files]) if files else Gold.load(source)
            )
            system: Predictions | str = str(model)
            if upload:
                system = Predictions.read_bytes(gold.documents, upload.getvalue(), upload.name)
            name = name or _name(gold.name, upload.name if upload else str(model), detect)
            on_saved(_evaluate(store, checked_name(name, "run"), gold, system, detect))
            st.rerun()


def remarks(run: Run) -> None:
    """What a reader of this run's scores should know."""
    for note in run.about.notes:
        st.info(plain(note), icon=":material/info:")
    if triggers := run.about.triggers:
        scores = ", ".join(f"{code} {score.f1:.1f}" for code, score in triggers.items())
        st.caption(f"The mentions were detected. Their F1: {plain(scores)}.")
    if unmatched := run.about.unmatched:
        scored = sum(entry.scored for entry in unmatched)
        title = f"{len(unmatched):,} predictions match no gold pair; {scored:,} are scored as wrong"
        with (box := st.expander(title, icon=":material/warning:", on_change="rerun")):
            if box.open:
                fields = unmatched[0].__struct_fields__
                st.dataframe({name: [getattr(u, name) for u in unmatched] for name in fields})


def _name(gold: str, system: str, detect: bool) -> str:
    return f"{system[:80]} on {gold[:80]}" + ", detected mentions" * detect


def _uploaded(files: list[tuple[str, bytes]]) -> Gold:
    if len(dict(files)) < len(files):
        raise InputError("Two gold files have the same name. Remove or rename one.")
    name = files[0][0] + f" and {len(files) - 1} more" * (len(files) > 1)
    return Gold.of(formats.read_uploads(dict(files)), name)


def _evaluate(
    store: Store, name: str, gold: Gold, system: Predictions | str, detect: bool
) -> SavedRun:
    scorer = lens(system) if isinstance(system, str) else system
    bar = st.progress(0, f"Evaluating {plain(name)}")

    def progress(done: int, total: int) -> None:
        bar.progress(done / total, f"Evaluating {plain(name)}: {done:,} of {total:,} documents")

    try:
        return store.save(evaluate(gold, scorer, detect=detect, progress=progress).pairs(), name)
    finally:
        bar.empty()
