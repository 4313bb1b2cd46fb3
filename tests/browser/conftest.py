"""The real app in a real Chromium.

def test_something(page, visit, settle):
    visit("alignment?corpus=demo")
    page.get_by_role("button", name="Reset").click()
    settle()
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from subevent_core import paths

PATIENCE = 120  # Seconds. The first page of a server waits for the model.
expect.set_options(timeout=20_000)


class Server:
    """`subevent app`, started in an empty folder with a home of its own."""

    def __init__(self, folder, env=None, command=("subevent_core", "app", "--port")):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://localhost:{self.port}"
        self.folder, self.home, self.log = folder, folder / "home", folder / "server.log"
        self.command = [sys.executable, "-m", *map(str, command), str(self.port)]
        self.env = os.environ | {
            "SUBEVENT_HOME": str(self.home),
            "STREAMLIT_SERVER_HEADLESS": "true",
            "PYTHONPATH": str(paths.PACKAGE.parent),
            **{name: str(value) for name, value in (env or {}).items()},
        }
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.env, stdout=log, stderr=log
            )
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        self.stop()
        pytest.fail(f"The app did not start:\n{self.log.read_text()}")

    @property
    def token(self):
        """That of the link which the app printed last."""
        deadline = time.monotonic() + PATIENCE
        while "URL:" not in self.log.read_text() and time.monotonic() < deadline:
            time.sleep(0.05)
        return "".join(re.findall(r"token=(\S+)", self.log.read_text())[-1:])

    def stop(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()


def log_in(context, server):
    """Show a browser the server's token, as following the printed link does."""
    context.request.get(f"{server.url}/?token={server.token}", max_redirects=0)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The server that most tests share. It has `url`, `token`, `home` and `log`."""
    server = Server(tmp_path_factory.mktemp("server"))
    yield server
    server.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """`start_server(env={...})` gives a cold server of the test's own, which can `restart()`."""
    started = []

    def start(**options):
        started.append(Server(tmp_path_factory.mktemp("server"), **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must end before other tests start their own."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("needs Chromium: run `playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def outside():
    """The URLs on other hosts that the page asked for. They are blocked, and fail the test."""
    return []


@pytest.fixture
def page(browser, outside, request):
    """A laptop's window. `page.emulate_media(color_scheme="dark")` gives the dark theme.

    In a test that asks for `server`, the browser has been given its token already.
    """

    def block(route):
        outside.append(route.request.url)
        route.abort()

    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE * 1000 / 2)
    context.route(lambda url: urlsplit(url).hostname not in ("localhost", None), block)
    if "server" in request.fixturenames:
        log_in(context, request.getfixturevalue("server"))
    yield context.new_page()
    context.close()
    assert outside == []


@pytest.fixture
def settle(page):
    """Wait until the page has finished running, and check that it did not crash."""

    def wait():
        idle = '[data-testid="stApp"][data-test-script-state="notRunning"]'
        for _ in range(2):  # A run starts a moment after the click that causes it.
            page.wait_for_timeout(200)
            page.wait_for_selector(idle, timeout=PATIENCE * 1000)
        assert page.get_by_test_id("stException").count() == 0

    return wait


@pytest.fixture
def visit(page, settle, request):
    """Open a path such as `corpora` on the shared server, or `on` another, and let it finish."""

    def open(path="", on=None):
        server = on or request.getfixturevalue("server")
        log_in(page.context, server)
        page.goto(f"{server.url}/{path}")
        page.get_by_test_id("stSidebar").get_by_text("Parser", exact=True).wait_for()
        settle()

    return open


@pytest.fixture
def click_node(page):
    """Click the node with this id in the page's first network, or in its `nth`."""

    def click(id, nth=0):
        network = page.locator(".lens-network").nth(nth)
        network.locator("canvas").wait_for()
        place = "(box, id) => box.network.canvasToDOM(box.network.getPosition(id))"
        network.click(position=network.evaluate(place, id))

    return click
