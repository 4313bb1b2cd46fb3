"""Text to relations with `accurate`, beside `fast` on the same texts."""

import time

import subevent_core
from benchmarks.pipeline import report


def measure() -> dict[str, float]:
    """Seconds for each model and size, with the models loaded."""
    seconds = {}
    for model in ("fast", "accurate"):
        lens = subevent_core.load(model)
        lens.predict(report(400, 200))
        for words in (30, 400, 2000):
            text, start = report(words, 40), time.perf_counter()
            lens.predict(text)
            seconds[f"{model}, {words:,} words"] = time.perf_counter() - start
    return seconds
