"""The Similarity tab: the Sentence-BERT cosine breakdown."""

import numpy as np
import streamlit as st

from subevent_core.analysis import cosine
from subevent_core.analysis.run import Run
from subevent_core.encoder.similarity import DEFAULT, PAPER, SentenceEmbedder
from subevent_core.figures.errors import charts, tables
from subevent_core.ui.error_analysis.pairs import Listing
from subevent_core.ui.error_analysis.view import View
from subevent_core.ui.error_analysis.workspace import Workspace
from subevent_core.ui.shell.display import Click, show, show_html
from subevent_core.ui.shell.loading import wait_for
from subevent_core.ui.shell.messages import errors, plain

_LISTED = {"Errors": ("FP", "FN"), "All": cosine.OUTCOMES} | {o: (o,) for o in cosine.OUTCOMES}


def known_cosines(run: Run, view: View) -> cosine.Cosines | None:
    """The cosines that the view asks for, if they have been computed."""
    return run.memory.get((view.embedder, view.unit))


def similarity_tab(space: Workspace, rows: np.ndarray) -> Listing:
    """Similarity by outcome, and the answer to whether the system follows it."""
    screen, run, view = space.screen, space.run, space.screen.view
    classes = cosine.classes(run.scheme)
    first, second, third = st.columns([3, 2, 3])
    positive = classes[
        first.selectbox("Positive class", classes, **screen.bind("positive", classes))
    ]
    second.selectbox("Embed the", cosine.UNITS, **screen.bind("unit"))
    third.selectbox(
        "Sentence-BERT model",
        list(dict.fromkeys([DEFAULT, PAPER, view.embedder])),
        format_func=lambda name: name.rpartition("/")[2] or name,
        accept_new_options=True,
        help="Type any hub name or folder.",
        **screen.bind("embedder"),
    )
    with st.container(), errors():
        _compute(space.saved, view)
    if (cosines := known_cosines(space.saved, view)) is None:
        return Listing("Pairs", np.zeros(len(run), dtype=bool))

    def choose(click: Click) -> None:
        screen.update(outcome=click.id[0], range=(float(click.id[1]), float(click.id[2])))

    found = cosine.breakdown(run, rows, cosines, positive)
    st.info(found.verdict)
    show(charts.similarity(found, view.range), key="similarity", on_click=choose)
    left, right = st.columns([3, 1])
    left.slider("List the pairs with a similarity of", -1.0, 1.0, step=0.01, **screen.bind("range"))
    listed = right.selectbox("and outcome", _LISTED, **screen.bind("outcome", _LISTED))
    for table in tables.similarity(found):
        show_html(table)
    wanted = np.isin(cosine.OUTCOMES, _LISTED[listed])[cosine.outcomes(run, positive)]
    return Listing(
        "{}, similarity {:.2f} to {:.2f}".format(listed, *view.range),
        wanted & cosines.between(*view.range),
        {"Cosine": lambda pairs: [f"{cosines.values[pair.row]:.2f}" for pair in pairs]},
    )


def _compute(run: Run, view: View) -> None:
    name = view.embedder
    if known_cosines(run, view) is not None:
        return
    # A link alone must not make the app download a model of its choosing.
    if name != DEFAULT and not st.button(f"Load {plain(name)}", type="primary"):
        return
    embedder = wait_for(("similarity", name), lambda shown: SentenceEmbedder(name, progress=shown))
    bar = st.empty()

    def progress(done: int, total: int) -> None:
        bar.progress(done / total, f"Embedding {done:,} of {total:,} distinct {view.unit}s")

    run.memory[name, view.unit] = cosine.cosines(run, embedder, view.unit, progress)
    bar.empty()
