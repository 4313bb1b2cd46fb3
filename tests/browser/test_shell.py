import json
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from subevent_core import paths

AWKWARD = [
    "$5 and $2, *officials* said in memo_a_b `x` ~~y~~",
    '<b>attack</b> & &amp; <a href="x">bomb</a> [a](b) ![c](d) \\n',
    "msubevent:es:dev :smile: :red[x] :material/home: :streamlit:",
    "a -> b <- c <-> d -- e >= f <= g ~= h --model",
    "www.example.test http://example.test/a a@example.test",
    "# heading",
    "1. item",
    "- item",
    "> quote | a | b |",
]

CONNECTS = """() => new Promise((answer) => {
    const socket = new WebSocket(`ws://${location.host}/_stcore/stream`, "streamlit");
    socket.onopen = () => answer(true);
    socket.onerror = () => answer(false);
})"""

WIDGETS = """
import json, os, time
import plotly.graph_objects as go
import streamlit as st
from pyvis.network import Network
from subevent_core import ui
from subevent_core.errors import ModelError

ui.frame()
ui.sidebar()
with st.container(key="plain"):
    for text in json.loads(os.environ["TEXTS"]):
        st.markdown(ui.plain(text))
network = Network(height="150px", directed=True)
network.toggle_physics(False)
network.add_node(1, "a", x=0, y=0, title='<a href="x"><b>bold</b></a>')
network.add_node("b", "b", x=300, y=0)
network.add_edge(1, "b", smooth=False)
st.text(f"network: {ui.show(network, key='network')}")
points = go.Figure(go.Scatter(x=[1], y=[1], customdata=[[3, 4]], marker_size=30))
st.text(f"plot: {ui.show(points.update_layout(height=200), key='plot')}")

def download(progress):
    progress(250_000_000, 1_000_000_000)
    while not os.path.exists("fail"):
        time.sleep(0.05)
    raise ModelError("Could not download *it*.")

if st.button("Download"):
    with ui.errors():
        ui.wait_for("download", download)
"""


@pytest.mark.parametrize(
    "command",
    [
        ("subevent_core", "app", "--port"),
        ("streamlit", "run", paths.PROJECT / "app.py", "--server.port"),
    ],
    ids=["subevent", "streamlit"],
)
def test_a_deep_link_to_a_cold_server_in_another_folder(command, start_server, page, visit):
    server = start_server(command=command)
    visit("corpora", on=server)
    navigation = page.get_by_test_id("stSidebarNav")
    expect(navigation.get_by_text("Case studies", exact=True)).to_be_visible()
    assert urlsplit(page.url).path == "/corpora"
    assert "Network URL" not in server.log.read_text()
    if sys.platform == "linux":
        tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
        rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()]
        listening = {r[1] for r in rows if r[1].endswith(f":{server.port:04X}") and r[3] == "0A"}
        assert listening == {f"0100007F:{server.port:04X}"}


def test_only_the_token_opens_the_app(start_server, page, settle, tmp_path):
    (script := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    script.chmod(0o700)
    server = start_server(env={"STREAMLIT_SERVER_HEADLESS": "false", "BROWSER": script})
    view = f"{server.url}/corpora?x=a+%26+%22b"
    assert page.goto(view).status == 403
    assert page.evaluate(CONNECTS) is False
    page.get_by_label("Token").fill("guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not right")
    page.get_by_label("Token").fill(server.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Corpora", level=1)).to_be_visible()
    assert (urlsplit(page.url).path, "token" in page.url) == ("/corpora", False)
    assert parse_qs(urlsplit(page.url).query)["x"] == ['a & "b']
    assert page.evaluate(CONNECTS) is True

    opened = (tmp_path / "opened").read_text().strip()
    assert server.token not in opened
    for status in 303, 403:  # The link that went to the browser works once.
        stranger = page.context.browser.new_context()
        assert stranger.request.get(opened, max_redirects=0).status == status
        stranger.close()
    assert (server.home / "token").stat().st_mode & 0o777 == 0o600
    server.restart()
    assert page.goto(view).status == 200


def test_shared_widgets(start_server, page, visit, settle, click_node, tmp_path):
    (script := tmp_path / "widgets.py").write_text(WIDGETS)
    quiet = "--server.address=localhost", "--browser.gatherUsageStats=false"
    command = "streamlit", "run", script, *quiet, "--server.fileWatcherType=none", "--server.port"
    server = start_server(command=command, env={"TEXTS": json.dumps(AWKWARD)})
    visit(on=server)

    plain = page.locator(".st-key-plain")
    assert plain.get_by_test_id("stMarkdown").all_inner_texts() == AWKWARD
    assert plain.locator("a, img, em, code, li, .katex").count() == 0

    click_node(1)
    expect(page.get_by_text("network: Click(kind='node', id=1,")).to_be_visible()
    page.locator(".lens-network").click()  # The middle of the edge.
    expect(page.get_by_text("network: Click(kind='edge', id=(1, 'b'),")).to_be_visible()
    network = page.locator(".lens-network")
    network.hover(position=network.evaluate("box => box.network.canvasToDOM({x: 0, y: 0})"))
    expect(page.locator(".vis-tooltip")).to_have_text('<a href="x"><b>bold</b></a>')

    for _ in range(2):  # The same point answers again.
        settle()
        point = page.locator(".scatterlayer .point")
        point.scroll_into_view_if_needed()
        x, y = (point.bounding_box()[axis] + 15 for axis in "xy")
        page.mouse.move(x, y, steps=3)
        page.locator(".hovertext").wait_for()
        page.mouse.click(x, y)
        expect(page.get_by_text("plot: Click(kind='point', id=(3, 4),")).to_be_visible()
        expect(page.get_by_text("network: None")).to_be_visible()
        settle()
        click_node("b")
        expect(page.get_by_text("plot: None")).to_be_visible()

    page.get_by_role("button", name="Download", exact=True).click()
    expect(page.get_by_text("250 of 1,000 MB")).to_be_visible()
    (server.folder / "fail").touch()
    expect(page.get_by_test_id("stAlert")).to_contain_text("Could not download *it*.")
