"""The Dutch coreference page's views of pairs: one that is typed, and a table of them."""

from collections.abc import Callable, Hashable
from dataclasses import asdict
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import streamlit as st

from subevent_core import ui
from subevent_core.coreference import data, dutch, inputs
from subevent_core.encoder.similarity import DEFAULT, SentenceEmbedder
from subevent_core.errors import InputError
from subevent_core.formats import pairs
from subevent_core.formats import pairs as pair_tables
from subevent_core.formats.io import tables
from subevent_core.formats.pairs import Pair
from subevent_core.nn import models

if TYPE_CHECKING:
    from subevent_core.coreference.resolver import Resolver
    from subevent_core.encoder.hub import Progress

T = TypeVar("T")
_EXAMPLES = {
    "Part of it": ("het dorpsfeest", "De fanfare speelde op het kerkplein"),
    "Other words": ("Een loods is vannacht uitgebrand", "de brand in het magazijn"),
    "A consequence": ("de zomerstorm", "Verzekeraars verhogen volgend jaar de premies"),
    "Another time": ("de verkiezingen van 2021", "de verkiezingen van 2023"),
}
_FIELDS = ("coreference.a", "coreference.b", "coreference.context_a", "coreference.context_b")


def choose_model() -> str:
    """The shipped model, or one that the reader trained."""
    known = models.available(models.COREFERENCE)
    return str(
        st.selectbox("Coreference model", known, width=220, key="coreference", bind="query-params")
    )


def resolver(model: str) -> "Resolver":
    """The model with its encoders loaded. Shows progress until then."""

    def build(progress: "Progress") -> "Resolver":
        from subevent_core.coreference.resolver import Resolver

        return Resolver(model, progress=progress)

    return ui.wait_for(
        ("coreference", model, models.head_file(model, "coreference").stat().st_mtime_ns), build
    )


def remembered(name: str, key: Hashable, compute: Callable[[], T]) -> T:
    """`compute()`, kept for this reader until `key` changes."""
    if st.session_state.get(name, (None,))[0] != key:
        with st.spinner("Comparing the mentions…"):
            st.session_state[name] = key, compute()
    result: T = st.session_state[name][1]
    return result


def typed_pair() -> Pair:
    """Two mentions, with their sentences if the reader gives them."""

    def fill(example: str) -> None:
        st.session_state.update(zip(_FIELDS, (*_EXAMPLES[example], "", ""), strict=True))

    if _FIELDS[0] not in st.session_state:
        fill(next(iter(_EXAMPLES)))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Try:", width="content")
        for example in _EXAMPLES:
            st.button(
                example, on_click=fill, args=(example,), type="tertiary", icon=":material/edit:"
            )
    for column, side in zip(st.columns(2), "ab", strict=True):
        labels = {
            side: f"Mention {side.upper()}",
            f"context_{side}": f"Sentence around {side.upper()} (optional)",
        }
        for key, label in labels.items():
            column.text_input(label, key=f"coreference.{key}", persist_state="session")
    a, b, context_a, context_b = (st.session_state[field].strip() for field in _FIELDS)
    return Pair(a, b, context_a, context_b)


def verdict(model: str, pair: Pair) -> None:
    """The label in words, every probability, and the mentions' similarity."""
    pair_tables.check_mention(pair.mention_a, "Mention A")
    pair_tables.check_mention(pair.mention_b, "Mention B")
    loaded = resolver(model)
    from subevent_core.coreference.resolver import labelled
    from subevent_core.figures.coreference import bars

    outcome = loaded.outcome(data.from_rows([pair]))
    [found] = labelled([pair], outcome)
    a, b = pair.mention_a, pair.mention_b
    whole, part = (b, a) if found.whole == "b" else (a, b)
    sentences = {
        pairs.IDENTITY: f"“{a}” is the same event as “{b}”.",
        pairs.PART_WHOLE: f"“{part}” is part of “{whole}”.",
        pairs.NONE: "These are different events, and neither is part of the other.",
    }
    left, right = st.container(border=True).columns([3, 2], gap="large")
    with left:
        st.subheader(str(found.label), anchor=False)
        st.markdown(ui.plain(sentences[str(found.label)]))
        ui.show_html(bars(dict(zip(pairs.LABELS, outcome.three_way[0], strict=True))))
    with right:
        embedder = ui.wait_for(("similarity", DEFAULT), lambda p: SentenceEmbedder(progress=p))
        st.metric(
            "Sentence-BERT similarity", f"{embedder.cosines([a, b], np.array([[0, 1]]))[0]:.2f}"
        )
        st.caption(
            "The cosine of the two mentions. The paper found that its models mostly follow this "
            "number, so look for pairs where the two disagree."
        )
    if model == models.COREFERENCE.default:
        st.caption(
            "The Dutch training data is model-labelled, and the model is often wrong. Its scores "
            "are on the Experiments page."
        )


def table(model: str) -> None:
    """Labels for an uploaded table or the bundled dev pairs, and their run for Error analysis."""
    upload = st.file_uploader(
        "A table with the columns mention_a and mention_b, and optionally context_a, context_b, "
        "label and topic",
        type=["csv", "tsv", "xlsx", "jsonl"],
    )
    if not upload:
        st.caption("Until you upload one: the dev topics of the model-labelled Dutch corpus.")
    context = st.toggle("Read the contexts", value=True)
    loaded, source = resolver(model), upload.file_id if upload else ""
    from subevent_core.analysis.evaluation.coreference import run_of
    from subevent_core.analysis.store import Store
    from subevent_core.coreference.models.outcome import Outcome, macro_f1
    from subevent_core.coreference.resolver import labelled

    def compute() -> tuple[inputs.Given, Outcome, list[dict[str, object]]]:
        if upload:
            given = inputs.read_uploads({upload.name: upload.getvalue()})
        else:
            given = inputs.of_corpus("dutch:dev", dutch.named("dutch:dev") or [])
        if not given.rows:
            raise InputError(f"{given.name}: these are articles. Upload them under Articles.")
        outcome = loaded.outcome(given.topic if context else given.topic.bare())
        found = zip(given.rows, labelled(given.rows, outcome), strict=True)
        return given, outcome, [asdict(new) | {"gold": old.label} for old, new in found]

    given, outcome, rows = remembered("coreference.table", (id(loaded), source, context), compute)
    columns = ["mention_a", "mention_b", "label", "whole", "probability", "gold", "topic"]
    st.dataframe(rows, column_order=columns, hide_index=True, height=330, placeholder="")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.download_button(
            "CSV",
            lambda: tables.to_bytes(rows, list(rows[0])),
            "pairs.csv",
            icon=":material/download:",
        )
        if (given.topic.gold >= 0).all():
            default = f"{model} on {given.name}"[:50] + ("" if context else ", spans alone")
            name = st.text_input("Name of the run", default, width=300)
            if st.button("Save for Error analysis and Compare"):
                saved = Store().save(run_of(given, outcome, system=model), name)
                st.success(ui.plain(f'Saved the run "{saved.name}".'))
            st.metric(
                "Macro F1", f"{macro_f1(given.topic.gold, outcome.labels):.1f}", width="content"
            )
