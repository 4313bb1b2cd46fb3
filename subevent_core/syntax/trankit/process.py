"""This side of the pipes to Trankit's worker. `worker.py` describes the messages."""

import json
import os
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from textwrap import shorten
from typing import IO

from subevent_core.errors import ModelError
from subevent_core.syntax.trankit import files

SCRIPT = Path(__file__).with_name("worker.py")
#: For each word of a run of words, its head (from 1, or 0 for the root) and its label.
Part = list[tuple[int, str]]


class Refused(ModelError):
    """The worker lives, but could not do this. The message is only the reason."""


class Worker:
    """One process, started when first needed and again after it has died. Threads take turns."""

    def __init__(self, encoder: Path, device: str) -> None:
        self._arguments = [str(encoder), device]
        self._packages = files.packages()
        self._process: _Process | None = None
        self._lock = threading.Lock()

    def parse(self, language: str, sentences: list[list[str]], cache: Path) -> list[list[Part]]:
        """The parts of each sentence, as the model for `language` in `cache` parses them."""
        request = {"cache": str(cache), "language": files.name(language), "sentences": sentences}
        with self._lock:
            if not (self._process and self._process.running()):
                self._process = _Process(self._arguments, self._packages)
            try:
                reply = json.loads(self._process.ask(json.dumps(request)))
            except BaseException:  # After an interrupt, the next caller would get this reply.
                self._process.stop()
                raise
        if "error" in reply:
            raise Refused(_one_line(reply["error"]))
        trees: list[list[Part]] = reply["sentences"]
        return trees

    def close(self) -> None:
        """End the process and free its memory."""
        with self._lock:
            if self._process:
                self._process.stop()


class _Process:
    def __init__(self, arguments: list[str], packages: Path) -> None:
        path = os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))
        self._log = TemporaryFile()  # noqa: SIM115 (`stop` closes it)
        self._child = subprocess.Popen(
            # Without -P, our modules beside the script could hide those that Trankit imports.
            [sys.executable, "-P", SCRIPT, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"PYTHONPATH": path, "PYTHONUTF8": "1"},
        )
        self.stop = weakref.finalize(self, _stop, self._child, self._log)

    def running(self) -> bool:
        return self._child.poll() is None

    def ask(self, line: str) -> bytes:
        assert self._child.stdin and self._child.stdout
        with suppress(OSError):
            self._child.stdin.write(f"{line}\n".encode())
            self._child.stdin.flush()
            if (reply := self._child.stdout.readline()).endswith(b"\n"):
                return reply
        if (status := self._child.wait()) < 0:
            raise ModelError(
                f"Trankit's process was killed (signal {-status}), perhaps for lack of memory. "
                "Try again, which starts a new one."
            )
        self._log.seek(0)
        last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise ModelError(
            f"Trankit's process stopped ({_one_line(last) or f'status {status}'}). Try again, "
            f"which starts a new one, or reinstall it: run `{files.SETUP} --force`."
        )


def _stop(child: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
    child.kill()
    with suppress(OSError), log, child:  # Closes the pipes and waits.
        pass


def _one_line(text: str) -> str:
    return shorten(text, 300, placeholder=" ...").rstrip(".")
