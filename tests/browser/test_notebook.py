"""Results and figures in a real Jupyter."""

import json

import pytest
from playwright.sync_api import expect

pytest.importorskip("notebook")
TEXT = "During the storm, waves flooded the harbour. It cost $5 or $6 <b>million</b>."
CELLS = [
    f"""
import subevent_core
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.figures.dependency_graph import dependency_graph
from subevent_core.figures.transport_heatmap import transport_heatmap

lens = subevent_core.load()
[document] = lens.predict_many([{TEXT!r}], progress=False)
alignment = lens.explain(document, "storm", "flooded")
document""",
    "document.to_pandas()",
    "dependency_graph(alignment)",
    "AlignmentView(alignment)",
    "transport_heatmap(alignment)",
]
RUN_ALL = """async () => {
    await jupyterapp.restored;
    const notebook = jupyterapp.shell.currentWidget;
    await notebook.context.ready;
    await notebook.sessionContext.ready;
    await jupyterapp.commands.execute("notebook:run-all-cells");
}"""


def test_a_cells_last_value_draws_itself(start_server, page, tmp_path):
    own = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = "--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1", "--port"
    server = start_server(
        command=("notebook", *options),
        env={name: tmp_path / name for name in own} | {"JUPYTER_TOKEN": tmp_path.name},
    )
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python"}},
        "cells": [empty | {"source": source} for source in CELLS],
    }
    (server.folder / "a.ipynb").write_text(json.dumps(notebook))
    page.set_viewport_size({"width": 1280, "height": 3600})
    page.goto(f"{server.url}/notebooks/a.ipynb?token={tmp_path.name}")
    page.get_by_text("to_pandas").wait_for()
    page.evaluate(RUN_ALL)

    document, table, graph, view, heatmap = map(page.locator(".jp-Cell-outputArea").nth, range(5))
    expect(document.locator(".lens-text")).to_have_text(TEXT)
    expect(document.locator("svg text", has_text="flooded").first).to_be_visible()
    expect(table.locator("td", has_text="PARENT-CHILD").first).to_be_visible()
    canvas = graph.frame_locator("iframe").locator("canvas")
    painted = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    assert canvas.evaluate(painted)
    expect(view.frame_locator("iframe").locator(".heatmaplayer image").first).to_be_attached()
    expect(heatmap.locator(".heatmaplayer image").first).to_be_attached()
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
