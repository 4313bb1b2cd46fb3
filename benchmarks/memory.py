"""Time and peak memory of `subevent predict` on the longest text that it takes, under a cap."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.pipeline import report
from subevent_core import Document, limits
from subevent_core.syntax.words import with_words

CAP = 6 * 10**9
#: Linux counts against this limit all memory that a process may write to.
_CAPPED = f"""
import resource, runpy
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
runpy.run_module("subevent_core", run_name="__main__")
"""


def longest(share: float = 1) -> dict[str, object]:
    """A record with this share of the most words and mentions, which lie evenly over the text."""
    words, mentions = int(share * limits.MAX_WORDS), int(share * limits.MAX_MENTIONS)
    document = with_words(Document("long", report(words), "en"))
    text = document.text[: document.words[words - 1].end]
    marked = (document.words[n * words // mentions] for n in range(mentions))
    return {"text": text, "mentions": [{"start": w.start, "end": w.end} for w in marked]}


def row(model: str, share: float) -> dict[str, str]:
    """One run in a new process."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "long.jsonl")).write_text(json.dumps(longest(share)))
        command = [sys.executable, "-c", _CAPPED, "predict", str(path), f"--model={model}"]
        process = subprocess.Popen([*command, "--format=json"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, model)
    return {
        "Model": model,
        "Words": f"{share * limits.MAX_WORDS:,.0f}",
        "CPU time, s": f"{usage.ru_utime + usage.ru_stime:.0f}",
        "Peak GB": f"{usage.ru_maxrss * 1024 / 1e9:.1f}",
    }


def tables() -> list[list[dict[str, str]]]:
    """A tenth of the limits and all of them, on Linux."""
    if sys.platform != "linux":
        return []
    return [[row(model, share) for model in ("fast", "accurate") for share in (0.1, 1)]]
