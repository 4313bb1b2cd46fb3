"""The parts of the Case studies page: a case, the behaviour suite, and the search for cases."""

from collections.abc import Iterator
from dataclasses import asdict
from weakref import WeakKeyDictionary

import streamlit as st

from subevent_core.analysis import cases
from subevent_core.analysis.cases import own as own_cases
from subevent_core.analysis.cases.against_path import Findings, against_path
from subevent_core.analysis.what_if.explanation import quoted
from subevent_core.document import LANGUAGES, Document
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.figures.text import shortened
from subevent_core.formats import corpora
from subevent_core.lens import Lens
from subevent_core.training.experiments import results
from subevent_core.ui.alignment.editing import side_by_side
from subevent_core.ui.alignment.link import Address
from subevent_core.ui.alignment.pair import CASES, corpus_documents
from subevent_core.ui.alignment.view import Views
from subevent_core.ui.cases import forms
from subevent_core.ui.experiments.views import cells
from subevent_core.ui.shell.loading import lens, model_name, parser_name
from subevent_core.ui.shell.messages import errors, plain
from subevent_core.ui.shell.state import ALIGNMENT, alignment_link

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


def case_picker(link: Address, outcomes: list[cases.Verdict]) -> cases.Verdict:
    """One chip for each case, marked with how the two models did."""
    by_id = {outcome.case.id: outcome for outcome in outcomes}

    def title(id: str) -> str:
        case, right = by_id[id].case, by_id[id].right
        marks = "".join(":green[**✓**]" if one else ":red[**✗**]" for one in right)
        return f"{marks} {plain(case.title)} :gray[{plain(case.language or '')}]"

    full, *path = map(sum, zip(*(outcome.right for outcome in outcomes), strict=True))
    label = f"First mark: the full model, right in {full} of {len(outcomes)}."
    if path:
        label += f" Second mark: the path-only model, right in {path[0]}."
    else:
        label = f"The model is right in {full} of {len(outcomes)}. {_no_path_only()}"
    label += " These are illustrations, not a test set."
    chosen = link.choice("case", by_id)
    return by_id[st.pills(label, by_id, format_func=title, required=True, wrap=True, **chosen)]


def show_case(outcome: cases.Verdict, views: Views) -> None:
    """A case's caption, and the full model beside the path-only model."""
    case = outcome.case
    banner = st.success if outcome.right[0] else st.error
    banner(f"**{outcome.verdict}.** {plain(outcome.caption)}")
    about = [case.note, case.translation and f"In English: {case.translation}"]
    if case.labelled_by == "model":
        about.append("The text is model-written and the expected label model-labelled.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(" ".join(filter(None, about))))
        document = outcome.full.document
        _open_link("Open in Alignment", alignment_link(document, "source", "target", CASES))
        if case not in cases.shipped():
            with st.popover("Edit", key=f"cases.edit.{case.id}"), st.container(width=420):
                forms.edit(case)
            with st.popover("Delete", key=f"cases.delete.{case.id}"):
                st.button("Delete for good", on_click=own_cases.remove, args=(case,))
    models = outcome.models
    for column, name in zip(st.columns(len(models)), models, strict=True):
        with column:
            st.subheader(f"{name.capitalize()} model", anchor=False)
            views.show(AlignmentView(models[name], compact=True), key=f"cases.{name}")


def behaviour(link: Address, views: Views) -> None:
    """One minimal pair of a chosen kind, and the scores by kind that have been measured."""
    st.caption(
        "A minimal pair is one text in two versions, in which a few words decide whether two "
        "events are linked. The texts are model-written and model-labelled, and never trained on."
    )
    pairs = corpora.minimal_pairs("behaviour:dev")
    kinds = list(dict.fromkeys(pair.kind for pair in pairs))
    kind = st.pills("Kind of cue", kinds, required=True, wrap=True, **link.choice("kind", kinds))
    own = {pair.linked.id: pair for pair in pairs if pair.kind == kind}
    id = st.selectbox(
        "Text",
        own,
        format_func=lambda id: shortened(own[id].linked.text, 130),
        **link.choice("pair", own),
    )
    versions = {"Linked": own[id].linked, "Apart": own[id].apart}
    side_by_side(views, versions, (own[id].source, own[id].target))
    for path in results.files():
        if path.stem.startswith("behaviour"):
            with errors():
                result = results.load(path)
                st.subheader(plain(result.title), anchor=False)
                st.caption(plain(result.method))
                cells(result)


def find_cases(link: Address) -> None:
    """List the pairs of a corpus that only one of the models gets right."""
    if not lens().has_path_only:
        st.info(_no_path_only())
        return
    state = st.session_state
    offered = [*corpora.available(), *(f"demo:{language}" for language in LANGUAGES)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        corpus = st.selectbox("Labelled corpus", offered, **link.choice("corpus", offered))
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
    side = st.segmented_control("List", sides, required=True, **link.choice("list", sides))
    pairs = [pair for pair in findings.pairs if pair.verdict == side]
    columns = {"document": "Document", "source_text": "First event", "target_text": "Second event"}
    columns |= {"gold": "Gold", "full": "Full model", "path_only": "Path-only model"}
    st.caption("Select a row for a link to its alignment." if pairs else "There is no such pair.")
    chosen = st.container()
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
        pair = pairs[row]
        found = alignment_link(documents[pair.document], pair.source, pair.target, corpus)
        label = f"Open {quoted(pair.source_text)} and {quoted(pair.target_text)} in Alignment"
        with chosen:
            _open_link(plain(label), found)


def _open_link(label: str, pair: dict[str, str]) -> None:
    """A real link, since `st.switch_page` would leave a wrong entry for Back."""
    parameters = pair | {"model": model_name()}
    st.page_link(ALIGNMENT, label=label, icon=":material/conversion_path:", query_params=parameters)


def _no_path_only() -> str:
    return f"“{plain(model_name())}” has no path-only head to be compared with, as “fast” has."


def _search(documents: list[Document]) -> Findings:
    bar = st.progress(0.0)

    def counted() -> Iterator[Document]:
        for done, document in enumerate(documents):
            bar.progress(done / len(documents), f"Document {done + 1:,} of {len(documents):,}")
            yield document

    findings = against_path(lens(), counted())
    bar.empty()
    return findings
