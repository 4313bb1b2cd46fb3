"""Retake the README's picture: `python -m docs.screenshot`, in the checkout."""

from pathlib import Path

from benchmarks.browser import opened

with opened() as (page, _):
    page.locator(".lens-network canvas").wait_for(timeout=600_000)
    page.wait_for_selector('[data-test-script-state="notRunning"]')
    page.wait_for_timeout(2000)
    page.screenshot(path=Path(__file__).with_name("images") / "predict.png")
