"""The parts of the Predict page that show a result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from subevent_core.analysis.editing import Editor, collecting
from subevent_core.coreference.graph import ArticleGraph
from subevent_core.document import Document
from subevent_core.figures import event_graph, palette, picture
from subevent_core.figures.text import isolated, language_name, legend, mentions, shortened
from subevent_core.figures.text.passages import Passage, passages
from subevent_core.normalise import whole
from subevent_core.subevents.hierarchy import Hierarchy
from subevent_core.ui.predict import state
from subevent_core.ui.predict.desk import Desk
from subevent_core.ui.shell.display import Click, show, show_html
from subevent_core.ui.shell.messages import plain

_HEIGHT = 480
_MAX_ROWS = 5000


@dataclass(frozen=True)
class Drawing:
    """How the reader wants the hierarchy drawn, and all of it beside what is to be shown."""

    view: str
    threshold: float
    full: Hierarchy
    shown: Hierarchy


def panels() -> Sequence[DeltaGenerator]:
    """The columns for the text and for the hierarchy."""
    return st.columns([5, 6], gap="large")


def controls(key: str, gap: Literal["xsmall", "small"] = "small") -> DeltaGenerator:
    """A row that app.css gives a fixed height, so that what is under it stays in its place."""
    return st.container(
        horizontal=True, vertical_alignment="center", gap=gap, key=f"controls-{key}"
    )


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


def events_heading(result: Document) -> None:
    language = plain(language_name(result.language or ""))
    _heading("Events", f"{_count(len(result.mentions), 'mention')} · {language}")


def choose_drawing(result: Document, passage: Passage) -> Drawing:
    """The hierarchy's heading and controls."""
    heading = st.container()
    with controls("predict-view"):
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
    full = Hierarchy.of(passage.of(result), threshold)
    with heading:
        _heading("Hierarchy", _count(len(full.links), "direct link"))
    shown = full.thinned(every_whole=every_parent, limit=event_graph.MAX_LINKS)
    return Drawing(view, threshold, full, shown)


def events(desk: Desk, editor: Editor, passage: Passage, threshold: float) -> None:
    """The text with its events marked, and how each is related to the selected one."""
    result = editor.result.likely(threshold)
    selected = state.selection(result)
    span = (selected.start, selected.end) if selected else None

    def clicked(click: Click) -> None:
        state.clicked(desk, editor, mentions.stretch(click.id, click.last))

    with st.container(height=_HEIGHT if len(passage.words) > 180 else "content", border=True):
        show_html(
            mentions.marked_text(result, passage, span), key="predict.marked", on_click=clicked
        )
    if selected and selected.mention:
        show_html(legend([palette.SELECTED, *mentions.RELATED.values(), palette.MENTION]))


def hierarchy(desk: Desk, editor: Editor, passage: Passage, drawing: Drawing) -> None:
    """The graph or the outline."""
    shown = drawing.shown
    if not (rows := shown.connected()):
        st.info(_why_empty(editor.result, passage))
        return

    def clicked(click: Click) -> None:
        state.clicked(desk, editor, event_graph.target(shown, click.id))

    selected = state.selection(editor.result)
    mention = selected.mention if selected else None
    with st.container(height=_HEIGHT if len(rows) > 10 else "content", border=True):
        if drawing.view == "Graph":
            show(event_graph.network(shown, mention), key="predict.graph", on_click=clicked)
        else:
            show_html(event_graph.outline(shown, mention), key="predict.outline", on_click=clicked)
    st.caption(
        f"{event_graph.LEGEND} Click a probability to see why. {_left_out(drawing.full, shown)}"
    )


def relations(desk: Desk, editor: Editor, threshold: float) -> None:
    """Every relation that is likely enough, or those of the selected mention, and the downloads."""
    result = editor.result
    listed, scope = list(result.likely(threshold).relations), ""
    if (selected := state.selection(result)) and (mention := selected.mention):
        listed = [r for r in listed if mention.id in (r.source, r.target)]
        scope = f", those of “{plain(isolated(shortened(mention.text)))}”"
    if len(listed) > _MAX_ROWS:
        listed = sorted(listed, key=lambda r: r.probability or 1, reverse=True)[:_MAX_ROWS]
        scope += ", the likeliest"
    # The buttons keep to the left, since the table's toolbar appears above its right corner.
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _heading("Relations", f"{len(listed):,} of {len(result.relations):,}{scope}")
        _download(result, "JSON", "jsonl", lambda: collecting.exported([result], "json"))
        _download(result, "CSV", "csv", lambda: collecting.exported([result], "csv"))
        _download(result, "Events", "events.csv", lambda: ArticleGraph.of(result).csv())
        _download(result, "SVG", "svg", lambda: picture.hierarchy_svg(result).encode())
        _download(result, "HTML", "html", lambda: picture.page(result).encode())
    if not listed:
        return
    names = {m.id: f"{isolated(shortened(whole(m.text)))}  ({m.id})" for m in result.mentions}
    styles = [palette.LABELS[r.label] for r in listed]
    st.dataframe(
        {
            "Source": [names[r.source] for r in listed],
            "Relation": [f"{style.mark} {style.meaning}" for style in styles],
            "Target": [names[r.target] for r in listed],
            "Label": [r.label for r in listed],
            "Probability": [r.probability for r in listed],
            "By": ["you" if r.probability is None else "model" for r in listed],
            "Alignment": ["Why?"] * len(listed),
        },
        column_config={
            "Probability": st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f"),
            "Alignment": st.column_config.ButtonColumn(
                type="tertiary",
                key="predict.why",
                on_click=lambda: state.clicked(
                    desk, editor, listed[st.session_state["predict.why"].row]
                ),
            ),
        },
        hide_index=True,
        placeholder="–",
    )


def _download(result: Document, label: str, suffix: str, content: Callable[[], bytes]) -> None:
    stem = "".join(c if c.isalnum() or c in "-_" else "_" for c in result.id[:80])
    st.download_button(
        label,
        content,
        file_name=f"{stem}.{suffix}",
        on_click="ignore",
        icon=":material/download:",
        help="Every relation, whatever the slider and the selection.",
    )


def _heading(title: str, detail: str) -> None:
    st.subheader(f"{title} &nbsp;:gray[:small[{detail}]]", anchor=False, width="content")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _why_empty(result: Document, passage: Passage) -> str:
    if len(result.mentions) < 2:
        return "A hierarchy needs two events. If the model missed one, click it in the text."
    if passage.of(result).relations:
        return "No relation is as likely as that. Lower the minimum probability."
    return "No event here is part of another. To link two, click one of them in the text."


def _left_out(full: Hierarchy, shown: Hierarchy) -> str:
    hidden = len(set(full.links) - set(shown.links))
    if not hidden:
        return ""
    if len(shown.links) == event_graph.MAX_LINKS:
        return (
            f"Only the {event_graph.MAX_LINKS} likeliest links are drawn; the table has the rest."
        )
    return f"{event_graph.ONE_WHOLE} That hides {_count(hidden, 'link')}."
