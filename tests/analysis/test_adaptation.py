"""The process around training, with a small program in the trainer's place."""

import subprocess
import sys
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from subevent_core import paths
from subevent_core.analysis.editing import adaptation, collecting
from subevent_core.analysis.editing.adaptation import Adaptation
from subevent_core.document import PARENT_CHILD
from subevent_core.errors import InputError
from subevent_core.formats import read
from subevent_core.formats.io import scratch
from subevent_core.formats.store.collections import Collection
from subevent_core.nn import models
from subevent_core.ui.collections import train
from subevent_core.ui.error_analysis import runs
from tests.analysis.made_up import document, scored

BEGINNING = """
import json, pathlib, shutil, sys, time
given = dict(argument.split("=", 1) for argument in sys.argv[1:])
(output := pathlib.Path(given["output"])).mkdir()
shutil.copy(json.loads(given["train"])[0], output)
(output / "relations.safetensors").touch()
print("epoch 1 of 2: dev 50.0", flush=True)
"""
DOCUMENTS = [document(f"d{n}", ["war", "battle"], [(0, 1, PARENT_CHILD)]) for n in range(5)]


@pytest.fixture
def begin(monkeypatch):
    def begin(ending="", documents=DOCUMENTS):
        monkeypatch.setattr(adaptation, "COMMAND", (sys.executable, "-c", BEGINNING + ending))
        collecting.add(collection := Collection("my news"), documents)
        return Adaptation(collection, "fast")

    return begin


def test_the_model_is_trained_without_the_documents_that_it_is_compared_on(begin):
    training = begin()
    assert training.ended(60)
    assert (training.model, training.done) == ("my-news-fast", 0.25)
    used = [d.id for d in read(models.folder(training.model) / "train.jsonl")]
    assert sorted(used + [d.id for d in training.dev.documents]) == [d.id for d in DOCUMENTS]


@pytest.mark.parametrize("ending", ["time.sleep(600)", "sys.exit('No room.')"])
def test_a_cancelled_or_failed_training_leaves_nothing(begin, home, ending):
    training = begin(ending)
    if cancelled := "sleep" in ending:
        training.cancel()
    assert training.ended(60)
    assert training.failure == ("" if cancelled else "Training failed. It said: No room.")
    assert {path.name for path in home.iterdir()} == {"analysis", "locks"}


def test_the_folder_of_a_killed_server_is_removed_and_no_other(home):
    killed = "with scratch.folder() as path: (path / 'train.jsonl').touch(); os._exit(0)"
    imports = "import os; from subevent_core.formats.io import scratch"
    with scratch.folder() as in_use:
        (own := home / "training-examples").mkdir()
        subprocess.run([sys.executable, "-c", f"{imports}\n{killed}"], check=True)
        assert len(list(home.glob("training-*"))) == 3
        scratch.sweep()
        assert set(home.glob("training-*")) == {in_use, own}


def test_the_train_button_ends_on_compare(begin, monkeypatch):
    def of_model(store, gold, model):
        guesses = (
            gold.documents
            if model != "fast"
            else [replace(d, relations=()) for d in gold.documents]
        )
        return store.save(scored(gold.documents, guesses), model)

    begin("sys.exit(1)").ended(60)
    monkeypatch.setattr(adaptation, "COMMAND", (sys.executable, "-c", BEGINNING))
    monkeypatch.setattr(runs, "of_model", of_model)
    app = AppTest.from_file(paths.PROJECT / "app.py", default_timeout=120)
    app.switch_page("pages/collection.py").run()
    next(button for button in app.button if button.label == "Train").click().run()
    for training in list(train._started.values()):
        training.ended(60)
        app.run()
    assert "100.0 points higher" in app.info[0].value


def test_too_few_documents_are_refused(begin):
    with pytest.raises(InputError, match="needs 3 reviewed"):
        begin(documents=DOCUMENTS[:2])
