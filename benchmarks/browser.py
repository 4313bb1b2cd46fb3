"""The app in Chromium: from its start to the first page, and from a click to the drawn answer."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from unittest.mock import patch

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.analysis import made_up_run
from benchmarks.pipeline import report
from subevent_core.analysis.editing import collecting
from subevent_core.analysis.store import Store
from subevent_core.document import Document
from subevent_core.formats.store.collections import Collection

# Notes when the mouse was released, and the frame after the last change to the page's content.
_WATCH = """() => {
    const times = (window.times = {});
    addEventListener("pointerup", () => (times.click ??= performance.now()), true);
    // A table keeps a copy for screen readers inside its canvas, and updates it late on purpose.
    const seen = ({ target }) => !target.parentElement?.closest("canvas");
    const drawn = () => (times.drawn = performance.now());
    const changed = (records) => records.some(seen) && requestAnimationFrame(drawn);
    const frames = [...document.querySelectorAll("iframe")].map((frame) => frame.contentDocument);
    for (const root of [document.querySelector('[data-testid="stMain"]'), ...frames]) {
        const all = { subtree: true, childList: true, characterData: true };
        if (root) new MutationObserver(changed).observe(root, all);
        // An alignment has answered when it is first drawn. Its evidence follows later.
        const first = ([{ target }]) => target.dataset.drawn && (times.view ??= performance.now());
        const flag = { subtree: true, attributeFilter: ["data-drawn"] };
        if (root) new MutationObserver(first).observe(root, flag);
    }
}"""
#: The page counts as settled when it is idle after so many seconds, twice.
_CALM = 0.6
_IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'


def measure() -> dict[str, float]:
    """Seconds for each case: the median of its clicks."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SUBEVENT_HOME=home):
        runs = {count: Store().save(made_up_run(count), str(count)).id for count in (97, 1000)}
        article = report(400)
        collecting.add(
            Collection("large"), (Document(str(n), f"{n}. {article}") for n in range(2000))
        )
        with opened() as (page, seconds):
            times = {"Start to first page": seconds}
            url, started = page.url, time.perf_counter()
            page.set_default_timeout(600_000)
            page.locator(".lens-network canvas").wait_for()
            times["Start to the example's result"] = seconds + time.perf_counter() - started
            settle(page)
            times["Start to the loaded model"] = seconds + time.perf_counter() - started - _CALM
            times |= _predict(page, 20_000, texts=1) | _predict(page, 400, texts=3)
            times |= _editing(page) | _alignment(page) | _other_pages(page)
            for documents, id in runs.items():
                page.goto(f"{url}error_analysis?run={id}")
                tabs = [_option(page, tab) for tab in ("Slices", "Curves", "Scores") * 2]
                pairs = f"{documents * 703:,} pairs"
                times[f"Error analysis, {pairs}: another view"] = _clicks(page, *tabs)
    return times


def _predict(page: Page, words: int, *, texts: int) -> dict[str, float]:
    seconds = []
    for number in range(texts):
        page.get_by_role("textbox", name="Text").fill(report(words, 10 + 3 * number))
        seconds.append(_clicks(page, page.get_by_role("button", name="Find events")))
    marks = (page.locator(".lens-text mark").nth(n) for n in range(3))
    return {
        f"Predict, {words:,} words: find events": median(seconds),
        f"Predict, {words:,} words: select an event": _clicks(page, *marks),
    }


def _editing(page: Page) -> dict[str, float]:
    marks, removals = page.locator(".lens-text mark"), []
    for number in range(4, 7):
        _clicks(page, marks.nth(number))
        removals.append(_clicks(page, page.get_by_role("button", name="Remove “")))
    _clicks(page, marks.nth(0), page.get_by_role("button", name="Add parts"))
    links = [_clicks(page, marks.nth(number)) for number in range(10, 13)]
    _clicks(page, page.get_by_role("button", name="Done"))
    return {
        "Predict, 400 words: remove an event": median(removals),
        "Predict, 400 words: add a link": median(links),
        "Predict, 400 words: undo": _clicks(page, *[page.get_by_role("button", name="Undo")] * 3),
    }


def _other_pages(page: Page) -> dict[str, float]:
    """Each is visited twice, since its first visit imports its code and may load a model."""
    times = {}
    for name in ("Collections", "Case studies", "Corpora", "Experiments") * 2:
        link = page.get_by_test_id("stSidebarNav").get_by_role("link", name=name)
        size = ", 2,000 documents" * (name == "Collections")
        times[f"{name}{size}: open the page"] = _clicks(page, link)
    return times


def _alignment(page: Page) -> dict[str, float]:
    page.get_by_role("link", name="Alignment").click()
    page.frame_locator("iframe").first.locator("[data-drawn]").wait_for()
    seconds, evidence = [], []
    for number in range(2, 9):
        page.get_by_role("combobox", name="Second event").click()
        seconds.append(_clicks(page, page.get_by_role("option").nth(number)))
        evidence.append(page.evaluate("(times.drawn - times.click) / 1000"))
    page.get_by_text("What if", exact=True).click()
    return {
        "Alignment, 400 words: another pair": median(seconds),
        "Alignment, 400 words: its evidence": median(evidence),
        "Alignment, 400 words: a setting": _clicks(
            page, *[page.get_by_text("Semantics", exact=True)] * 4
        ),
        "Alignment, 400 words: the paper preset": median(
            [_clicks(page, _option(page, name)) for name in ("Paper", "As trained") * 3][::2]
        ),
    }


def _option(page: Page, name: str) -> Locator:
    return page.get_by_role("radio", name=name, exact=True)


def _clicks(page: Page, *targets: Locator) -> float:
    seconds = []
    for target in targets:
        target.wait_for()
        settle(page)
        page.evaluate(_WATCH)
        target.click()
        settle(page)
        seconds.append(page.evaluate("((times.view ?? times.drawn) - times.click) / 1000"))
    return float(median(seconds))


def settle(page: Page) -> None:
    """Wait until the page has finished running."""
    for _ in range(2):
        page.wait_for_timeout(1000 * _CALM)
        page.wait_for_selector(_IDLE)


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
