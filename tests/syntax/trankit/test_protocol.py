"""The pipes, the set-up and the errors, against a stand-in for Trankit."""

import os
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from subevent_core import Document, ModelError
from subevent_core.cli import main
from subevent_core.formats.annotation.trees import check_words
from subevent_core.formats.io.output import locked
from subevent_core.syntax.trankit import files, setup, worker
from subevent_core.syntax.trankit import process as trankit_process
from subevent_core.syntax.trankit.parser import Trankit
from subevent_core.syntax.words import split, with_words

MODEL = {"english.tagger.mdl": "weights", "english.vocabs.json": "{}"}
INSTALL = setup._install


def run(*arguments):
    return CliRunner().invoke(main, ["trankit", *map(str, arguments)])


def archive(path, members):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def text(words, language="en"):
    return with_words(Document("doc", words, language))


def checkpoint():
    return files.folder("en", files.cache()) / "english.tagger.mdl"


def pid(parser):
    return int(parser.parse(text("pid please")).words[0].label)


@pytest.fixture(autouse=True)
def downloads(monkeypatch, tmp_path):
    """Stands in for pip, the hub and the worker, and lists what was asked of the hub."""
    asked = []

    def download(repository, path, local_dir):
        asked.append(f"{repository}/{path}")
        return archive(local_dir / "model.zip", MODEL)

    monkeypatch.setattr(trankit_process, "SCRIPT", Path(__file__).with_name("stand_in.py"))
    monkeypatch.setattr(setup, "hf_hub_download", download)
    monkeypatch.setattr(setup, "_install", Path.mkdir)
    monkeypatch.setattr(files, "ENCODER", str(tmp_path))
    return asked


@pytest.fixture
def parser():
    setup.setup(["en"])
    with closing(Trankit("cpu")) as parser:
        yield parser


def test_heads_count_from_the_start_of_the_document(parser):
    words = parser.parse(text("It rained. We left")).words
    assert [word.head for word in words] == [1, 2, None, 4, None]
    assert [word.label for word in words] == ["It", "rained", "root", "We", "root"]


def test_later_parts_of_a_sentence_hang_from_its_root(parser):
    words = parser.parse(text("root b c d e f g")).words
    assert [word.head for word in words] == [1, 2, 3, 4, None, 6, 4]
    assert [word.label for word in words] == ["dep", "b", "c", "d", "root", "f", "dep"]


@given(st.text(st.characters() | st.sampled_from(" .\nA_\u2028\ud800"), max_size=80))
def test_any_text_keeps_its_words_and_gets_trees(parser, anything):
    document = Document("doc", anything + " end", "en", split(anything + " end", "en"))
    parsed = parser.parse(document)
    assert parsed.parsed
    check_words(parsed)
    assert [(word.text, word.start, word.sentence) for word in parsed.words] == [
        (word.text, word.start, word.sentence) for word in document.words
    ]


@given(st.lists(st.integers(1, 200), min_size=1, max_size=30))
def test_parts_cover_a_sentence_and_are_as_long_as_fits(sizes):
    runs = [sizes[part] for part in worker.parts(sizes)]
    assert [size for run in runs for size in run] == sizes
    assert all(0 < sum(run) <= worker.MAX_PIECES for run in runs)
    assert all(sum(runs[n]) + run[0] > worker.MAX_PIECES for n, run in enumerate(runs[1:]))


def test_threads_share_one_process_and_get_their_own_answers(parser):
    documents = [text(f"pid w{number} end. " * (1 + number % 3 * 1000)) for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        parsed = list(pool.map(parser.parse, documents))
    assert [one.words[1].label for one in parsed] == [f"w{number}" for number in range(24)]
    assert len({one.words[0].label for one in parsed}) == 1


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ("crash", r"stopped \(Out of luck\)"),
        ("kill", r"killed \(signal 9\)"),
        ("cycle", "not form a tree"),
    ],
)
def test_a_failure_is_reported_and_the_next_parse_works(parser, order, message):
    with pytest.raises(ModelError, match=message):
        parser.parse(text(f"{order} right now"))
    assert parser.parse(text("All well")).parsed


def test_an_interrupted_parse_leaves_no_answer_for_the_next(parser):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            parser.parse(text("interrupt me"))
    finally:
        signal.signal(signal.SIGINT, usual)
    assert parser.parse(text("fresh start")).words[0].label == "fresh"


def test_the_process_ends_with_its_parser(parser):
    other = Trankit("cpu")
    closed, dropped = pid(parser), pid(other)
    parser.close()
    del other
    for process in (closed, dropped):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)
    assert pid(parser) != closed


def test_without_trankit_the_error_names_the_command():
    with pytest.raises(ModelError, match="`subevent trankit setup en`"):
        Trankit("cpu")
    assert "not installed" in run("status").stdout


def test_a_missing_language_names_the_command_and_can_be_added_meanwhile(parser):
    with pytest.raises(ModelError, match=r"doc: .*`subevent trankit setup nl`"):
        parser.parse(text("Het regent", "nl"))
    with pytest.raises(ModelError, match='no model for the language "sw"'):
        parser.parse(text("Mvua", "sw"))
    assert run("setup", "Dutch").exit_code == 0
    assert parser.parse(text("Het regent", "nl")).parsed


def test_setup_downloads_only_what_is_missing(downloads):
    assert run("setup").exit_code == 0
    assert "ready for en, ur." in run("setup", "en", "ur", "ur").stdout
    assert downloads == [
        f"uonlp/trankit/models/v1.0.0/xlm-roberta-base/{name}.zip" for name in ("english", "urdu")
    ]
    assert "Languages set up: en ur\n" in run("status").stdout


def test_an_unknown_language_is_refused_before_any_work():
    result = run("setup", "en", "xx")
    assert result.exit_code == 2 and '"xx"' in result.stderr
    assert not files.root().exists()


def test_a_damaged_model_is_left_until_force_replaces_it(parser):
    checkpoint().write_text("damaged")
    with pytest.raises(ModelError, match=r"\(bad weights\).*setup en --force"):
        parser.parse(text("It rained"))
    assert "setup en --force" in run("setup").stderr
    assert checkpoint().read_text() == "damaged"
    assert run("setup", "--force").exit_code == 0
    assert parser.parse(text("It rained")).parsed


@pytest.mark.parametrize("step", ["_install", "_download", "_stage", "_try"])
def test_an_interrupted_setup_leaves_nothing_half_done(monkeypatch, step):
    finish = getattr(setup, step)

    def interrupted(*arguments):
        finish(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(setup, step, interrupted)
    assert run("setup").exit_code == 1
    assert files.languages() == []
    assert files.packages().exists() == (step != "_install")
    monkeypatch.setattr(setup, step, finish)
    (files.root() / ".partial" / "packages").mkdir(parents=True)  # As a kill would leave it.
    assert run("setup").exit_code == 0
    assert set(files.root().iterdir()) == {files.packages(), files.cache()}


def test_two_setups_do_not_run_at_once():
    with locked(files.root()):
        assert "another run" in run("setup").stderr


def test_a_failure_of_pip_is_one_line(monkeypatch):
    monkeypatch.setattr(setup, "_install", INSTALL)
    monkeypatch.setattr(files, "REQUIREMENTS", ("--no-such-option",))
    result = run("setup")
    assert result.exit_code == 2 and "pip could not install Trankit (no such" in result.stderr
    assert not files.packages().exists()


def test_a_failed_download_names_the_other_way(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(setup, "hf_hub_download", refuse)
    assert "setup da --from FILE" in run("setup", "da").stderr


def test_names_in_an_archive_are_never_paths(tmp_path):
    members = {
        "../../../../../a.tagger.mdl": "weights",
        f"{tmp_path}/b.vocabs.json": "{}",
        "../other.py": "",
        "__MACOSX/._a.tagger.mdl": "",
    }
    assert run("setup", "en", "--from", archive(tmp_path / "in.zip", members)).exit_code == 0
    written = {path for path in tmp_path.rglob("*") if path.is_file()}
    written -= {tmp_path / "in.zip", *tmp_path.glob("home/locks/*")}
    assert written == {checkpoint().with_name(name) for name in MODEL}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (None, "not a zip archive"),
        ({"english.tagger.mdl": "new"}, "0 files here end in .vocabs.json"),
        (MODEL | {"dutch.tagger.mdl": "new"}, "2 files here end in .tagger.mdl"),
        (MODEL | {"english.tagger.mdl": "x" * 101}, "too large"),
        (MODEL | {"english.tagger.mdl": "damaged"}, "It was not kept"),
    ],
)
def test_a_bad_archive_leaves_the_model_that_works(tmp_path, monkeypatch, members, message):
    monkeypatch.setattr(setup, "MAX_MEMBER_BYTES", 100)
    run("setup")
    path = archive(tmp_path / "in.zip", members or MODEL)
    if members is None:
        path.write_bytes(path.read_bytes()[:-30])
    result = run("setup", "en", "--from", path)
    assert result.exit_code == 2 and message in result.stderr
    assert checkpoint().read_text() == "weights"


@pytest.mark.parametrize("languages", [[], ["en", "nl"]])
def test_a_given_model_needs_its_one_language(tmp_path, languages):
    assert "Name that one language" in run("setup", *languages, "--from", tmp_path).stderr
