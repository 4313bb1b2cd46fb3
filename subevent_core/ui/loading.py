"""Models that load behind the page, once for all browser tabs."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from subevent_core import models

if TYPE_CHECKING:
    from subevent_core.encoder.hub import Progress
    from subevent_core.lens import Lens

T = TypeVar("T")
MODEL_KEY, PARSER_KEY = "lens.model", "lens.parser"


class _Load:
    """A load in a thread of its own, which outlives the run of the page that asked for it."""

    def __init__(self, build: Callable[["Progress"], Any]) -> None:
        self.future: Future[Any] = Future()
        self.downloaded = 0, 0
        threading.Thread(target=self._run, args=(build,), daemon=True).start()

    def failed(self) -> bool:
        return self.future.done() and self.future.exception() is not None

    def _run(self, build: Callable[["Progress"], Any]) -> None:
        try:
            with _one_at_a_time:
                self.future.set_result(build(self._report))
        except Exception as error:
            self.future.set_exception(error)

    def _report(self, done: int, total: int) -> None:
        self.downloaded = done, total


_loads: LRUCache[Hashable, _Load] = LRUCache(3)
_lock = threading.Lock()
# Transformers imports lazily and changes global state while it loads.
_one_at_a_time = threading.Lock()


def model_name() -> str:
    """The model chosen in the sidebar."""
    return str(st.session_state.get(MODEL_KEY, models.DEFAULT))


def parser_name() -> str:
    """The parser chosen in the sidebar."""
    return str(st.session_state.get(PARSER_KEY, models.PARSERS[0]))


def lens(model: str | None = None) -> "Lens":
    """The model chosen in the sidebar, or the one named. Shows progress until it is loaded."""
    name, parser = model or model_name(), parser_name()

    def build(progress: "Progress") -> "Lens":
        from subevent_core.lens import Lens

        return Lens(name, parser=parser, progress=progress)

    trained_at = models.folder(name).stat().st_mtime_ns
    return wait_for((name, parser, trained_at), build)


def wait_for(key: Hashable, build: Callable[["Progress"], T]) -> T:
    """The result of `build(progress)`, shared under `key`. One that failed is tried again."""
    with _lock:
        load = _loads.get(key)
        if load is None or load.failed():
            load = _loads[key] = _Load(build)
    # Always there, so that what follows keeps its place on the page once the load is over.
    status = st.empty()
    while not load.future.done():
        done, total = load.downloaded
        if done < total:
            megabytes = f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
            status.progress(done / total, f"Downloading the encoder, once only: {megabytes}")
        else:
            status.info("Loading the model…", icon="spinner")
        wait([load.future], timeout=0.25)
    status.empty()
    result: T = load.future.result()
    return result
