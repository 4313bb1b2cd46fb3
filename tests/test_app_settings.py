import tomllib

from subevent_core import limits, paths, ui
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
