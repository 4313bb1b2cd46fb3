"""The parts of the Experiments page."""

from pathlib import Path

import streamlit as st

from subevent_core import ui
from subevent_core.figures.results import plot
from subevent_core.formats.io import tables
from subevent_core.training.experiments import results
from subevent_core.training.experiments.results import Result
from subevent_core.ui.alignment.link import Address


def choose(link: Address) -> Result:
    """The result that the reader picks. A file that cannot be read is named and left out."""
    found: dict[Path, Result] = {}
    for path in results.files():
        with ui.errors():
            found[path] = results.load(path)
    if not found:
        st.info("There are no results yet. Run an experiment with `subevent train`.")
        st.stop()

    def place(path: Path) -> tuple[bool, bool, bool, str]:
        result = found[path]
        reported = any(row.paper for row in result.rows)
        return not result.id.startswith("shipped"), not reported, "coref" in result.id, path.stem

    names = {
        path.stem + "-own" * (path.parent != results.SHIPPED): path
        for path in sorted(found, key=place)
    }

    def title(name: str) -> str:
        return found[names[name]].title + " (your run)" * (names[name].parent != results.SHIPPED)

    chosen = st.selectbox("Experiment", names, format_func=title, **link.choice("result", names))
    return found[names[chosen]]


def figure(link: Address, result: Result) -> None:
    """The plot of one metric."""
    if metrics := result.metrics:
        metric = st.segmented_control(
            "Measure",
            metrics,
            required=True,
            format_func=lambda name: ui.plain(results.spelled_out(name)),
            **link.choice("measure", metrics),
        )
        ui.show(plot(result, metric))


def cells(result: Result) -> list[dict[str, str]]:
    """Draw every figure, and return the rows. Their names stay in view as the table scrolls."""
    lines = [
        {results.heading(result, name): cell for name, cell in line.items()}
        for line in results.table(result)
    ]
    pinned = {result.row_label: st.column_config.Column(pinned=True)}
    st.dataframe(lines, hide_index=True, height="content", column_config=pinned)
    return lines


def table(result: Result) -> None:
    """Every figure, and how to take them away or get them again."""
    lines = cells(result)
    intervals = any("±" in cell for line in lines for cell in line.values())
    about = "± gives the 95% interval over seeds. " * intervals
    st.caption(ui.plain(f"{about}Hardware: {result.hardware}."))
    st.code(result.command, language=None, wrap_lines=True)
    with st.container(horizontal=True):
        content = tables.to_bytes(lines, list(lines[0]))
        st.download_button("CSV", content, f"{result.id}.csv", icon=":material/download:")
        markdown = results.markdown_table(lines)
        st.download_button("Markdown", markdown, f"{result.id}.md", icon=":material/download:")
