"""The parts of the Experiments page."""

from pathlib import Path

import streamlit as st

from subevent_core import ui
from subevent_core.figures.results import plot
from subevent_core.formats.io import tables
from subevent_core.training.experiments import results
from subevent_core.training.experiments.results import Result


def choose() -> Result:
    """The result that the reader picks. A file that cannot be read is named and left out."""
    found: dict[Path, Result] = {}
    for path in results.files():
        with ui.errors():
            found[path] = results.load(path)
    if not found:
        st.info("There are no results yet. Run an experiment with `subevent train`.")
        st.stop()

    def title(path: Path) -> str:
        return found[path].title + ("" if path.parent == results.SHIPPED else " (your run)")

    order = sorted(found, key=lambda path: (found[path].id.startswith("coreference"), path.stem))
    paper_first = sorted(order, key=lambda path: not any(row.paper for row in found[path].rows))
    return found[st.selectbox("Experiment", paper_first, format_func=title)]


def figure(result: Result) -> None:
    """The plot of one metric."""
    if metrics := result.metrics:
        metric = st.segmented_control(
            "Measure", metrics, default=metrics[0], required=True, format_func=ui.plain
        )
        ui.show(plot(result, metric))


def table(result: Result) -> None:
    """Every figure, and how to take them away or get them again."""
    lines = results.table(result)
    st.dataframe(lines, hide_index=True, height="content")
    st.caption(ui.plain(f"± gives the 95% interval over seeds. Hardware: {result.hardware}."))
    st.code(result.command, language=None, wrap_lines=True)
    with st.container(horizontal=True):
        content = tables.to_bytes(lines, list(lines[0]))
        st.download_button("CSV", content, f"{result.id}.csv", icon=":material/download:")
        markdown = results.markdown(result)
        st.download_button("Markdown", markdown, f"{result.id}.md", icon=":material/download:")
