"""Train a model on a collection, in a process that can be watched and stopped."""

import json
import re
import subprocess
import sys
import threading
from contextlib import ExitStack
from random import Random

from subevent_core import paths
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.errors import InputError
from subevent_core.formats import jsonl
from subevent_core.formats.io import scratch
from subevent_core.formats.store.collections import Collection
from subevent_core.nn import models

MIN_DOCUMENTS = 3
COMMAND = (sys.executable, "-u", "-X", "utf8", "-m", "subevent_core", "train", "subevents")
_EPOCH = re.compile(r"epoch (\d+) of (\d+)")
_STAGES = ("links", "mentions")


class Adaptation:
    """`subevent train subevents start=MODEL` on the reviewed documents, less a fifth for dev.

    The model appears among the user's own only once it is whole.

    Attributes:
        done: From 0 to 1.
        doing: What the process is at, in words.
        model: The new model's name, once there is one.
        failure: Why there will be none, unless it was cancelled.
    """

    def __init__(self, collection: Collection, start: str) -> None:
        documents = collection.documents("reviewed")
        if len(documents) < MIN_DOCUMENTS:
            raise InputError(f"Training needs {MIN_DOCUMENTS} reviewed documents. Review more.")
        Random(0).shuffle(documents)
        # Dev can tell one model from another only by its links.
        documents.sort(key=lambda document: not document.relations)
        held = max(len(documents) // 5, 1)
        source = collection.source("reviewed")
        self.dev = Gold(f"{collection.name}, held out", tuple(documents[:held]), (source,) * held)
        self.start, self.done, self.doing = start, 0.0, "Reading the documents"
        self.model = self.failure = ""
        self._name = "-".join([*re.findall(r"\w+", collection.name[:40]), start])
        self._cancelled = False
        with ExitStack() as undo, paths.writing(str(paths.home())):
            folder = undo.enter_context(scratch.folder())
            self._output, sources = folder / "model", []
            for name, part in (("dev", documents[:held]), ("train", documents[held:])):
                file = folder / f"{name}.jsonl"
                file.write_text(jsonl.write(part, words=True), "utf-8")
                # As a list, since a comma in a lone path would split it.
                sources.append(f"{name}={json.dumps([str(file)], ensure_ascii=False)}")
            self._process = subprocess.Popen(
                [*COMMAND, *sources, f"start={start}", f"output={self._output}"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            self._folder = undo.pop_all()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def ended(self, wait: float = 0) -> bool:
        """Whether it is over, after waiting for at most so many seconds."""
        self._watcher.join(wait)
        return not self._watcher.is_alive()

    def cancel(self) -> None:
        """Stop it, and leave nothing behind."""
        self._cancelled = True
        self._process.kill()
        self._watcher.join()

    def _watch(self) -> None:
        last, stage = "", -1
        with self._folder, self._process as process:
            for line in process.stdout or ():
                last = line.strip() or last
                if epoch := _EPOCH.match(line):
                    stage = min(stage + (epoch[1] == "1"), len(_STAGES) - 1)
                    self.done = (stage + int(epoch[1]) / int(epoch[2])) / len(_STAGES)
                    self.doing = f"Learning {_STAGES[stage]}, {epoch[0]}"
            if process.wait():
                self.failure = "" if self._cancelled else f"Training failed. It said: {last}"
                return
            try:
                with paths.writing(str(target := models.unused_folder(self._name))):
                    target.parent.mkdir(exist_ok=True)
                    self._output.rename(target)
                self.model = target.name
            except InputError as error:
                self.failure = str(error)
