"""Slow work that goes on behind the page, and stops once nobody wants its result."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

if TYPE_CHECKING:
    from subevent_core.encoder.hub import Progress

T = TypeVar("T")
#: A tab may be gone for so many seconds, as when a network drops out, before its work stops.
GRACE = 3.0
_running = threading.local()


class _Stopped(BaseException):
    """Ends unwanted work. Like Ctrl-C, it passes every handler of ordinary errors."""


class Job(Generic[T]):
    """`work(progress)` in a thread of its own.

    Any click runs the page again. The new run waits for the same task and does not repeat it.

    Args:
        watched: Whether somebody still looks at the page. If it is given, the work ends at a
            model's next layer after `stop`, or once nobody has looked for `GRACE` seconds.
    """

    def __init__(
        self, work: Callable[["Progress"], T], watched: Callable[[], bool] | None = None
    ) -> None:
        self._future: Future[T] = Future()
        self._downloaded = 0, 0
        self._watched, self._seen, self._stopped = watched, time.monotonic(), False
        # Not an executor's thread, which would keep Ctrl-C waiting for a download.
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def failed(self) -> bool:
        """Whether it has ended in an error, or was stopped."""
        return self._future.done() and self._future.exception() is not None

    def succeeded(self) -> bool:
        """Whether its result is there."""
        return self._future.done() and not self.failed()

    def stop(self) -> None:
        """Give up the result."""
        self._stopped = True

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
        if isinstance(self._future.exception(), _Stopped):  # Its tab came back a moment too late.
            st.rerun()
        return self._future.result()

    def _run(self, work: Callable[["Progress"], T]) -> None:
        try:
            if self._watched:
                _check_before_every_layer()
                _running.check = self._check
            self._future.set_result(work(self._report))
        except _Stopped:
            self._future.set_exception(_Stopped())  # The traceback would keep the tensors alive.
        except Exception as error:
            self._future.set_exception(error)

    def _check(self) -> None:
        now = time.monotonic()
        if self._watched and self._watched():
            self._seen = now
        if self._stopped or now - self._seen > GRACE:
            raise _Stopped

    def _report(self, done: int, total: int) -> None:
        self._downloaded = done, total


def latest(slot: str, asked: object, work: Callable[["Progress"], T]) -> Job[T]:
    """This tab's one job under the key `slot`, which is kept for as long as `asked` stays equal.

    Asking for something else stops the job before, and so does closing the tab.
    """
    job: Job[T] | None
    earlier, job = st.session_state.get(slot, (None, None))
    if job is None or earlier != asked or job.failed():
        if job:
            job.stop()
        st.session_state[slot] = asked, (job := Job(work, _tab_is_open()))
    return job


def _tab_is_open() -> Callable[[], bool]:
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return lambda: True
    server, session = runtime.get_instance(), context.session_id
    return lambda: server.is_active_session(session)


@cache
def _check_before_every_layer() -> None:
    """One hook serves all models, so that none of them needs to know about pages."""
    from torch.nn.modules.module import register_module_forward_pre_hook

    def check(module: object, inputs: object) -> None:
        if own := getattr(_running, "check", None):
            own()

    register_module_forward_pre_hook(check)
