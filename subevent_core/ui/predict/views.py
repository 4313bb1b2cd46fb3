"""The parts of the Predict page that show a result."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from subevent_core.document import LANGUAGES, Document
from subevent_core.figures import event_graph as drawing
from subevent_core.figures import palette
from subevent_core.figures.text import isolated, legend, mentions, shortened
from subevent_core.figures.text.passages import Passage, passages
from subevent_core.formats import writers
from subevent_core.subevents.hierarchy import Hierarchy
from subevent_core.ui.predict import state
from subevent_core.ui.shell.display import Click, show, show_html
from subevent_core.ui.shell.messages import plain

_HEIGHT = 480
_MAX_ROWS = 5000


def choose_passage(result: Document) -> Passage:
    """The part of the text to draw: all of it, unless it is long."""
    parts = passages(result)
    if len(parts) == 1:
        return parts[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        index = st.selectbox(
            "Passage",
            range(len(parts)),
            format_func=lambda n: (
                f"Passage {n + 1} of {len(parts)}: "
                + isolated(shortened(result.text[parts[n].start : parts[n].start + 100]))
            ),
            key=f"predict.passage.{hash(result.text)}",
            persist_state="session",
            label_visibility="collapsed",
            width=440,
        )
        st.caption(
            "A long text is drawn a passage at a time. The table and downloads cover it all."
        )
    return parts[min(index, len(parts) - 1)]


def events(result: Document, passage: Passage) -> None:
    """The text with its events marked, and the buttons that add or remove one."""
    selected = state.selection(result)
    language = LANGUAGES.get(result.language or "", result.language)
    _heading("Events", f"{_count(len(result.mentions), 'mention')} · {plain(str(language))}")
    with _controls("predict-edit"):
        if selected is None:
            st.caption("Click an event, or click or drag over other words to add one.")
        else:
            words = plain(isolated(shortened(result.text[selected.start : selected.end], 24)))
            if selected.mention:
                arguments = result, selected.mention.id
                st.button(f"Remove “{words}”", on_click=state.remove_mention, args=arguments)
            else:
                stretch = result, selected.start, selected.end
                st.button(f"Add “{words}” as an event", on_click=state.add_mention, args=stretch)
        if state.edited():
            st.button("Undo edits", on_click=state.undo_edits, type="tertiary")
    span = (selected.start, selected.end) if selected else None
    with st.container(height=_HEIGHT if len(passage.words) > 180 else "content", border=True):
        show_html(
            mentions.marked_text(result, passage, span),
            key="predict.marked",
            on_click=lambda click: state.select(*mentions.stretch(click.id, click.last)),
        )
    if selected and selected.mention:
        show_html(legend([palette.SELECTED, *mentions.RELATED.values(), palette.MENTION]))


def hierarchy(result: Document, passage: Passage) -> float:
    """The graph or the outline, under their controls. Returns the chosen minimum probability."""
    heading = st.container()
    with _controls("predict-view"):
        view = st.segmented_control(
            "View",
            ["Graph", "Outline"],
            default="Graph",
            required=True,
            key="predict.view",
            persist_state="session",
            label_visibility="collapsed",
        )
        every_parent = st.toggle("Every parent", key="predict.parents", persist_state="session")
        threshold = st.slider(
            "Minimum probability", 0.0, 1.0, 0.0, 0.05, key="predict.least", persist_state="session"
        )
    whole = Hierarchy.of(passage.of(result), threshold)
    shown = whole.thinned(every_whole=every_parent, limit=drawing.MAX_LINKS)
    with heading:
        _heading("Hierarchy", _count(len(whole.links), "direct link"))
    rows = shown.connected()
    if not rows:
        st.info(_why_empty(result, passage))
        return threshold

    def clicked(click: Click) -> None:
        state.clicked(drawing.target(shown, click.id))

    selected = state.selection(result)
    mention = selected.mention if selected else None
    with st.container(height=_HEIGHT if len(rows) > 14 else "content", border=True):
        if view == "Graph":
            show(drawing.network(shown, mention), key="predict.graph", on_click=clicked)
        else:
            show_html(drawing.outline(shown, mention), key="predict.outline", on_click=clicked)
    st.caption(
        "Parts stand to the right of their whole. ◆ counts the mentions of one event. "
        f"Click a probability to see why; drag the graph to move it. {_left_out(whole, shown)}"
    )
    return threshold


def relations(result: Document, threshold: float) -> None:
    """Every relation that is likely enough, or those of the selected mention, and the downloads."""
    listed = [r for r in result.relations if (r.probability or 0) >= threshold]
    scope = ""
    if (selected := state.selection(result)) and (mention := selected.mention):
        listed = [r for r in listed if mention.id in (r.source, r.target)]
        scope = f", those of “{plain(isolated(shortened(mention.text)))}”"
    if len(listed) > _MAX_ROWS:
        listed = sorted(listed, key=lambda r: r.probability or 0, reverse=True)[:_MAX_ROWS]
        scope += ", the likeliest"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _heading("Relations", f"{len(listed):,} of {len(result.relations):,}{scope}")
        _download(result, "JSON", "json", "jsonl")
        _download(result, "CSV", "csv", "csv")
    if not listed:
        return
    names = {m.id: f"{isolated(shortened(m.text))}  ({m.id})" for m in result.mentions}
    styles = [palette.LABELS[r.label] for r in listed]
    st.dataframe(
        {
            "Source": [names[r.source] for r in listed],
            "Relation": [f"{style.mark} {style.meaning}" for style in styles],
            "Target": [names[r.target] for r in listed],
            "Label": [r.label for r in listed],
            "Probability": [r.probability for r in listed],
            "Alignment": ["Why?"] * len(listed),
        },
        column_config={
            "Probability": st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f"),
            "Alignment": st.column_config.ButtonColumn(
                type="tertiary",
                key="predict.why",
                on_click=lambda: state.clicked(listed[st.session_state["predict.why"].row]),
            ),
        },
        hide_index=True,
    )


def _download(result: Document, label: str, format: str, suffix: str) -> None:
    stem = "".join(c if c.isalnum() or c in "-_" else "_" for c in result.id[:80])
    # Excel knows UTF-8 by its byte-order mark.
    encoding = "utf-8-sig" if format == "csv" else "utf-8"
    st.download_button(
        label,
        lambda: "".join(writers.write([result], format)).encode(encoding),
        file_name=f"{stem}.{suffix}",
        mime="text/csv" if format == "csv" else "application/jsonl",
        on_click="ignore",
        icon=":material/download:",
        help="Every relation, whatever the slider and the selection.",
    )


def _controls(key: str) -> DeltaGenerator:
    """A row that app.css gives one height, so that the panels under two rows line up."""
    return st.container(
        horizontal=True, vertical_alignment="center", gap="medium", key=f"controls-{key}"
    )


def _heading(title: str, detail: str) -> None:
    st.subheader(f"{title} &nbsp;:gray[:small[{detail}]]", anchor=False)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _why_empty(result: Document, passage: Passage) -> str:
    if len(result.mentions) < 2:
        return "A hierarchy needs two events. If the model missed one, click it in the text."
    if passage.of(result).relations:
        return "No relation is as likely as that. Lower the minimum probability."
    return "The model finds no event here to be part of another."


def _left_out(whole: Hierarchy, shown: Hierarchy) -> str:
    hidden = len(whole.links) - len(shown.links)
    if not hidden:
        return ""
    if len(shown.links) == drawing.MAX_LINKS:
        return f"Only the {drawing.MAX_LINKS} likeliest links are drawn; the table has the rest."
    return f"Each event is under its likeliest parent, which hides {_count(hidden, 'link')}."
