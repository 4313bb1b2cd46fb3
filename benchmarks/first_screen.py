"""How soon the app draws its first page, and how long Predict takes to redraw after a click."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice

from playwright.sync_api import Page, sync_playwright
from streamlit.testing.v1 import AppTest

from subevent_core import Document, paths
from subevent_core.formats import corpora


def measure() -> dict[str, float]:
    """Seconds for each case."""
    words = " ".join(document.text for document in corpora.load("demo:en")).split()
    with opened() as (_, seconds):
        times = {"app: start to first page": seconds}
    for count in (400, 20_000):
        app = AppTest.from_file(paths.PROJECT / "app.py", default_timeout=900)
        text = " ".join(islice(cycle(words), count))
        app.session_state["lens.document"] = Document("text", text), None
        app.run()
        start = time.perf_counter()
        app.slider(key="predict.least").set_value(0.3).run()
        times[f"app: redraw Predict, {count:,} words"] = time.perf_counter() - start
    return times


@contextmanager
def opened(width: int = 1366, height: int = 860) -> Iterator[tuple[Page, float]]:
    """Start the app. Gives its first page once that is drawn, and the seconds this took."""
    command = [sys.executable, "-u", "-m", "subevent_core", "app"]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": height})
        start = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
            try:
                page.goto(next(line.split()[-1] for line in app.stdout or () if "URL:" in line))
                page.get_by_role("button", name="Find events").wait_for()
                yield page, time.perf_counter() - start
            finally:
                app.terminate()
