"""An epoch of the relation head on cached vectors, with its dev scores and operating points."""

import tempfile
import time

from subevent_core.training import tasks
from subevent_core.training.relations.train import fit_head


def measure() -> dict[str, float]:
    """Seconds on few and on many model-labelled articles. The graphs are computed beforehand."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        recipe = tasks.checked(
            "relations",
            ["schedule.epochs=1", "model.pruning.equations=default", f"output={folder}"],
        )
        small, large = (
            recipe.encoded(recipe.parsed(source), recipe.model)
            for source in ("articles:nl:dev", "articles:dev")
        )
        fit_head(recipe, large, small)
        for corpus in (small, large):
            start = time.perf_counter()
            fit_head(recipe, corpus, small)
            seconds[f"one epoch, {len(corpus)} articles"] = time.perf_counter() - start
    return seconds
