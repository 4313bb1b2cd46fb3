"""Slow work that goes on behind the page."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Generic, TypeVar

import streamlit as st

if TYPE_CHECKING:
    from subevent_core.encoder.hub import Progress

T = TypeVar("T")


class Job(Generic[T]):
    """`work(progress)` in a thread of its own.

    Any click runs the page again. The new run waits for the same task and does not repeat it.
    """

    def __init__(self, work: Callable[["Progress"], T]) -> None:
        self._future: Future[T] = Future()
        self._downloaded = 0, 0
        # Not an executor's thread, which would keep Ctrl-C waiting for a download.
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def failed(self) -> bool:
        """Whether it has ended in an error."""
        return self._future.done() and self._future.exception() is not None

    def result(self, message: str) -> T:
        """Show `message`, or a download's progress, until there is a result or an error."""
        # Always there, so that what follows keeps its place on the page.
        status = st.empty()
        while wait([self._future], timeout=0.25).not_done:
            done, total = self._downloaded
            if done < total:
                megabytes = f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
                status.progress(done / total, f"Downloading the encoder, once only: {megabytes}")
            else:
                status.info(message, icon="spinner")
        status.empty()
        return self._future.result()

    def _run(self, work: Callable[["Progress"], T]) -> None:
        try:
            self._future.set_result(work(self._report))
        except Exception as error:
            self._future.set_exception(error)

    def _report(self, done: int, total: int) -> None:
        self._downloaded = done, total
