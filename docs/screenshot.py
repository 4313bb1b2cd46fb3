"""Retake the manual's pictures: `python -m docs.screenshot [NAME ...]`, in a clone."""

import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import urljoin

from benchmarks.browser import opened, settle

#: For each picture, the address of its page.
PAGES = {
    "predict": "/",
    "editing": "/",
    "alignment": "/alignment?corpus=cases&doc=year",
    "alignment-compare": "/alignment?corpus=cases&doc=year",
    "error-analysis": "/error_analysis",
    "error-analysis-similarity": "/error_analysis",
    "compare": "/compare",
    "corpora": "/corpora",
}


def click(target):
    target.click()
    settle(target.page)


def arrange(page, name):
    """Do on the page what its picture shows."""
    if name == "editing":
        marks = page.locator(".lens-text mark")
        click(marks.get_by_text("injured"))
        click(page.get_by_role("button", name="Move to"))
        click(marks.get_by_text("collapsed"))
        page.wait_for_timeout(6000)  # For the message that it was saved to go.
    elif name == "alignment-compare":
        click(page.get_by_text("Edit and compare"))
        box = page.get_by_label("Change the words")
        box.fill(box.input_value().replace("in 1953", "in 1976"))
        click(page.get_by_role("button", name="Compare"))
    elif name == "error-analysis":
        page.get_by_placeholder("New tag").fill("far apart")
        page.keyboard.press("Enter")
    elif name == "error-analysis-similarity":
        click(page.get_by_role("radio", name="Similarity"))
    elif name == "corpora":
        click(page.get_by_role("combobox", name="Corpus"))
        click(page.get_by_role("option", name="mSubEvent"))


with tempfile.TemporaryDirectory() as home:
    os.environ["SUBEVENT_HOME"] = home
    with opened(height=940) as (page, _):
        page.set_default_timeout(600_000)
        for name in sys.argv[1:] or PAGES:
            page.goto(urljoin(page.url, PAGES[name]))
            page.get_by_role("heading", level=1).wait_for()
            settle(page)
            arrange(page, name)
            page.mouse.move(0, 0)
            settle(page)
            page.wait_for_timeout(2000)
            page.screenshot(path=Path(__file__).with_name("images") / f"{name}.png")
