"""The parts of the Case studies page: a case, the search for cases, and the form for one's own."""

from collections.abc import Iterator
from dataclasses import asdict
from weakref import WeakKeyDictionary

import streamlit as st

from subevent_core.analysis import cases
from subevent_core.analysis.cases import own as own_cases
from subevent_core.analysis.cases.against_path import Findings, against_path
from subevent_core.document import LABELS, LANGUAGES, Document
from subevent_core.figures import palette
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.formats import corpora
from subevent_core.lens import Lens
from subevent_core.ui.alignment.pair import CASES, corpus_documents, event_names
from subevent_core.ui.alignment.view import show_view
from subevent_core.ui.shell.loading import lens, model_name, parser_name
from subevent_core.ui.shell.messages import errors, plain
from subevent_core.ui.shell.state import current_document, open_alignment

_known: WeakKeyDictionary[Lens, dict[cases.Case, cases.Verdict]] = WeakKeyDictionary()


def outcomes() -> list[cases.Verdict]:
    """How the shipped cases and the user's own turn out. One that cannot be run is reported."""
    own, refused = own_cases.stored()
    model = lens()
    known = _known.setdefault(model, {})

    def run(case: cases.Case) -> cases.Verdict:
        return known.get(case) or known.setdefault(case, cases.run(model, case))

    with st.spinner("Running the cases…"):
        found = [run(case) for case in cases.shipped()]
    with st.container():
        for message in refused:
            st.warning(plain(message))
        for case in own:
            with errors():
                found.append(run(case))
    return found


def case_picker(outcomes: list[cases.Verdict]) -> cases.Verdict:
    """One chip for each case, marked with how the two models did."""
    by_id = {outcome.case.id: outcome for outcome in outcomes}

    def title(id: str) -> str:
        case, right = by_id[id].case, by_id[id].right
        marks = "".join(":green[**✓**]" if one else ":red[**✗**]" for one in right)
        return f"{marks} {plain(case.title)} :gray[{plain(case.language or '')}]"

    state, linked = st.session_state, st.query_params.get("case")
    if state.get("cases.case") not in by_id:
        state["cases.case"] = linked if linked in by_id else next(iter(by_id))
    full, path = (sum(outcome.right[model] for outcome in outcomes) for model in (0, 1))
    label = (
        f"First mark: the full model, right in {full} of {len(outcomes)}. Second mark: the "
        f"path-only model, right in {path}. These are illustrations, not a test set."
    )
    st.pills(label, by_id, format_func=title, key="cases.case", required=True, wrap=True)
    st.query_params["case"] = state["cases.case"]
    return by_id[state["cases.case"]]


def show_case(outcome: cases.Verdict) -> None:
    """A case's caption, and the full model beside the path-only model."""
    case = outcome.case
    banner = st.success if outcome.right[0] else st.error
    banner(f"**{outcome.verdict}.** {plain(outcome.caption)}")
    about = [case.note, case.translation and f"In English: {case.translation}"]
    if case.labelled_by == "model":
        about.append("The text is model-written and the expected label model-labelled.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(" ".join(filter(None, about))))
        if st.button("Open in Alignment", icon=":material/conversion_path:"):
            open_alignment(outcome.full.document, "source", "target", CASES)
        if case not in cases.shipped():
            with st.popover("Delete", key=f"cases.delete.{case.id}"):
                st.button("Delete for good", on_click=own_cases.remove, args=(case,))
    models = {"Full model": outcome.full, "Path-only model": outcome.path_only}
    for column, (name, alignment) in zip(st.columns(2), models.items(), strict=True):
        with column:
            st.subheader(name, anchor=False)
            show_view(AlignmentView(alignment, compact=True), key=f"cases.{name}")


def find_cases() -> None:
    """List the pairs of a corpus that only one of the models gets right."""
    state = st.session_state
    offered = [*corpora.available(), *(f"demo:{language}" for language in LANGUAGES)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        corpus = st.selectbox(
            "Labelled corpus", offered, key="cases.corpus", persist_state="session"
        )
        asked = st.button("Compare the models", type="primary")
    found, key = state.setdefault("cases.found", {}), (model_name(), parser_name(), corpus)
    if asked:
        found[key] = _search(list(corpus_documents(corpus).values()))
    if key not in found:
        st.caption(
            "Scores every pair of gold mentions with both models, and lists where they part."
        )
        return
    findings: Findings = found[key]
    for column, (verdict, count) in zip(st.columns(4), findings.counts.items(), strict=True):
        column.metric(verdict, f"{count:,}")
    documents = corpus_documents(corpus)
    if any(document.labelled_by == "model" for document in documents.values()):
        st.caption("This corpus is model-labelled.")
    sides = [cases.VERDICTS[True, False], cases.VERDICTS[False, True]]
    side = st.segmented_control("List", sides, default=sides[0], required=True)
    pairs = [pair for pair in findings.pairs if pair.verdict == side]
    columns = {"document": "Document", "source_text": "First event", "target_text": "Second event"}
    columns |= {"gold": "Gold", "full": "Full model", "path_only": "Path-only model"}
    st.caption("Select a row to open it in Alignment." if pairs else "There is no such pair.")
    table = st.dataframe(
        [asdict(pair) for pair in pairs],
        column_order=list(columns),
        column_config=columns,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-cell",
        key=f"cases.table.{corpus}.{side}",
    )
    for row, _ in table["selection"]["cells"]:
        open_alignment(documents[pairs[row].document], pairs[row].source, pairs[row].target, corpus)


def new_case() -> None:
    """Make a case of any text."""
    current = current_document()
    text = st.text_area("Text", current.text, height=130)
    document = lens().prepare(current if text == current.text else text)
    names = event_names(document)
    if len(names) < 2:
        st.info("This text has fewer than two events. Mark more on the Predict page.")
        return
    with st.container(horizontal=True):
        source = st.selectbox("First event", names, format_func=names.__getitem__)
        target = st.selectbox("Second event", names, 1, format_func=names.__getitem__)
    case_form(document, source, target)


def case_form(document: Document, source: str, target: str, expected: str = LABELS[0]) -> None:
    """Ask for a title, a label and a note, and store the pair as a case."""
    with st.form("cases.form", border=False):
        title = st.text_input("Title", max_chars=80)
        label = st.selectbox(
            "Expected label",
            LABELS,
            LABELS.index(expected),
            format_func=lambda name: f"{name}: the first {palette.LABELS[name].meaning} the second",
        )
        note = st.text_area("Note", height=70)
        if st.form_submit_button("Save case", type="primary"):
            with errors():
                case = own_cases.add(
                    document, source, target, expected=label, title=title, note=note
                )
                st.success(f"Saved under Case studies as “{plain(case.title)}”.")


def _search(documents: list[Document]) -> Findings:
    bar = st.progress(0.0)

    def counted() -> Iterator[Document]:
        for done, document in enumerate(documents):
            bar.progress(done / len(documents), f"Document {done + 1:,} of {len(documents):,}")
            yield document

    findings = against_path(lens(), counted())
    bar.empty()
    return findings
