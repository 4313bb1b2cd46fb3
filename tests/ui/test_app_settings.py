import tomllib
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from unittest.mock import Mock

import pytest

from subevent_core import ModelError, limits, paths, ui
from subevent_core.document import LANGUAGES
from subevent_core.formats import corpora


def test_the_upload_limit_is_the_limit_on_files():
    settings = tomllib.loads((paths.PROJECT / ".streamlit/config.toml").read_text("utf-8"))
    assert settings["server"]["maxUploadSize"] * 2**20 == limits.MAX_FILE_BYTES


def test_examples_are_bare_texts_in_every_language_and_new_to_the_model():
    examples = ui.examples()
    assert {example.language for example in examples} == set(LANGUAGES)
    assert not any(example.marked or example.mentions for example in examples)
    known = {document.text for document in corpora.load("demo")}
    assert known.isdisjoint(example.text for example in examples)


def test_ten_tabs_share_one_load():
    loads, together = [], Barrier(10)

    def build(progress):
        loads.append(model := object())
        return model

    def tab(_):
        together.wait()
        return ui.wait_for("shared", build)

    with ThreadPoolExecutor(10) as tabs:
        assert list(tabs.map(tab, range(10))) == loads * 10


def test_a_failed_load_is_tried_again():
    build = Mock(side_effect=[ModelError("no connection"), "model"])
    with pytest.raises(ModelError, match="no connection"):
        ui.wait_for("retried", build)
    assert ui.wait_for("retried", build) == "model"
