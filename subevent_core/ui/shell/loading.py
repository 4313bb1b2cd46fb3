"""Models that load behind the page, once for all browser tabs."""

import threading
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from subevent_core.nn import models
from subevent_core.ui.shell.jobs import Job

if TYPE_CHECKING:
    from subevent_core.encoder.hub import Progress
    from subevent_core.lens import Lens

T = TypeVar("T")
MODEL_KEY, PARSER_KEY = "lens.model", "lens.parser"


_loads: LRUCache[Hashable, Job[Any]] = LRUCache(4)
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

    return wait_for(_key(name), build)


def is_loaded() -> bool:
    """Whether `lens` would give the model at once."""
    key = _key(model_name())
    with _lock:
        task = _loads.get(key)
    return task is not None and task.succeeded()


def _key(model: str) -> Hashable:
    """A model that was trained again is loaded again."""
    return model, parser_name(), models.folder(model).stat().st_mtime_ns


def wait_for(key: Hashable, build: Callable[["Progress"], T]) -> T:
    """The result of `build(progress)`, shared under `key`. One that failed is tried again."""

    def alone(progress: "Progress") -> T:
        with _one_at_a_time:
            return build(progress)

    with _lock:
        task: Job[T] | None = _loads.get(key)
        if task is None or task.failed():
            task = _loads[key] = Job(alone)
    return task.result("Loading the model…")
