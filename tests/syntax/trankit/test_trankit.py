"""Trankit itself, installed by the real set-up, with a model that it trains on the spot.

The encoder is tiny and random. SUBEVENT_TEST_FULL_TRANKIT=1 takes XLM-R instead.
"""

import os
import runpy
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from subevent_core import Document, ModelError, Word, formats
from subevent_core.encoder import hub
from subevent_core.formats.annotation.trees import check_words
from subevent_core.syntax.trankit import files, setup
from subevent_core.syntax.trankit.parser import Trankit

TRAINED = Path("trained/xlm-roberta-base/customized")


class Trap:
    """Makes a folder when it is unpickled without care."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("trankit")
    if os.environ.get("SUBEVENT_TEST_FULL_TRANKIT"):
        (work / files.EMBEDDING).symlink_to(hub.fetch(files.ENCODER))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBEVENT_HOME", str(work / "home"))
        patch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")  # The worker must overrule this.
        patch.setattr(files, "ENCODER", str(work))
        setup.setup([])
        script = Path(__file__).with_name("train_tiny.py")
        environment = os.environ | {"PYTHONPATH": str(files.packages())}
        subprocess.run([sys.executable, script], cwd=work, env=environment, check=True)
        patch.setattr(files, "ENCODER", str(work / files.EMBEDDING))
        setup.setup(["en"], source=work / TRAINED)
        yield work


@pytest.fixture(autouse=True)
def home(work):
    """These tests share one installation."""
    return work / "home"


@pytest.fixture(scope="module")
def parser(work):
    with closing(Trankit(torch.device("cpu"))) as parser:
        yield parser


@pytest.fixture(scope="module")
def expected(work):
    """What Trankit's trainer made of the sentences that it held out."""
    [document] = formats.read(work / TRAINED / "preds" / "tagger.dev.conllu")
    return replace(document, language="en")


def bare(document, language="en"):
    words = tuple(replace(word, head=None, label="") for word in document.words)
    return replace(document, words=words, language=language)


def variant(language, change, **options):
    """Put a changed copy of the English model in another language's place."""
    english, folder = (files.folder(code, files.cache()) for code in ("en", language))
    folder.mkdir()
    shutil.copyfile(english / "english.vocabs.json", folder / f"{folder.name}.vocabs.json")
    weights = torch.load(english / "english.tagger.mdl", weights_only=True)["adapters"]
    torch.save({"adapters": change(weights)}, folder / f"{folder.name}.tagger.mdl", **options)


def test_trees_are_those_of_trankits_own_trainer(parser, expected, work):
    assert parser.parse(bare(expected)).words == expected.words
    [gold] = formats.read(work / "dev.conllu")
    right = [own == word for own, word in zip(expected.words, gold.words, strict=True)]
    assert sum(right) > 0.8 * len(right)


def test_a_checkpoint_from_older_libraries_gives_the_same_trees(parser, expected):
    def older(weights):
        assert any(".adapters." in key for key in weights)
        return {
            k.replace(".adapters.", ".layer_text_task_adapters."): v for k, v in weights.items()
        }

    variant("nl", older, _use_new_zipfile_serialization=False)
    assert parser.parse(bare(expected, "nl")).words == expected.words


def test_each_language_uses_its_own_adapters(parser, expected):
    variant(
        "da", lambda weights: {k: v * -50 if "adapters" in k else v for k, v in weights.items()}
    )
    assert parser.parse(bare(expected)).words == expected.words
    assert parser.parse(bare(expected, "da")).words != expected.words
    assert parser.parse(bare(expected)).words == expected.words


def test_odd_words_and_overlong_sentences_get_one_tree(parser):
    sentences = [
        [" "],
        ["\u200b", "<s>", "\ud800", "\ufdfa" * 99, "سیلاب", "x" * 5000, "a b", "\n"],
        ["harbourstormraidtroops" * 2] * 70,
        ["Stop"],
    ]
    words, text = [], ""
    for number, sentence in enumerate(sentences):
        for word in sentence:
            words.append(Word(word, len(text), len(text := text + word), number))
    parsed = parser.parse(Document("odd", text, "en", tuple(words)))
    assert parsed.parsed
    check_words(parsed)


def test_a_checkpoint_cannot_run_code(parser, expected, tmp_path):
    variant("es", lambda weights: weights | {"trap": Trap(tmp_path / "sprung")})
    with pytest.raises(ModelError, match="holds more than weights"):
        parser.parse(bare(expected, "es"))
    assert not (tmp_path / "sprung").exists()
    assert parser.parse(bare(expected)).words == expected.words


@pytest.mark.parametrize(("language", "lost"), [("tr", "adapter_up"), ("ur", "unlabeled")])
def test_missing_weights_are_not_left_random(parser, expected, language, lost):
    variant(language, lambda weights: {k: v for k, v in weights.items() if lost not in k})
    with pytest.raises(ModelError, match=f"lacks weights.*{lost}"):
        parser.parse(bare(expected, language))


def test_names_of_languages_are_trankits():
    theirs = runpy.run_path(str(files.packages() / "trankit" / "utils" / "tbinfo.py"))
    assert theirs["code2lang"] | {"no": "norwegian-bokmaal"} == files.NAMES
    assert theirs["saved_model_version"] == files.MODEL_VERSION
