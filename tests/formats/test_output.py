"""What a command may write over, and what it says when it cannot write."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from subevent_core import InputError, paths
from subevent_core.cli.common.output import Output, format_for
from subevent_core.formats.io.output import ResumableFile, locked

STORM = "During the storm, waves flooded the harbour."
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and limits")


@pytest.fixture
def news(run):
    Path("news").mkdir()
    Path("news/a.txt").write_text(STORM)
    Path("news/a.ann").write_text(
        "T1\tEvent 11 16\tstorm\nT2\tEvent 24 31\tflooded\n#1\tNote T1\tx\n"
    )
    return {path: path.read_bytes() for path in Path("news").iterdir()}


@posix
@pytest.mark.parametrize("given", ["news", "news/a.txt", "news/a.ann", "linked", "."])
@pytest.mark.parametrize("name", ["news/a.txt", "news/../news/a.txt", "linked/a.txt", "soft.txt"])
def test_an_input_is_never_replaced_under_any_name(run, news, given, name):
    Path("linked").symlink_to("news")
    Path("soft.txt").symlink_to("news/a.txt")
    with pytest.raises(InputError, match="the input file"):
        Output(Path(name), inputs=[given], overwrite=True)
    for command in "predict", "parse":
        assert "the input file" in run(command, given, "-o", name, "--overwrite").stderr
    assert {path: path.read_bytes() for path in news} == news


def test_a_file_of_a_named_corpus_is_an_input(run, monkeypatch):
    monkeypatch.setenv("SUBEVENT_DATA", "data")
    Path("data/ic").mkdir(parents=True)
    Path("data/ic/a.tsvx").write_text("Text\tOne.\n")
    with pytest.raises(InputError, match="the input file"):
        Output(Path("data/ic/a.tsvx"), inputs=["ic:test"], overwrite=True)


def test_brat_output_never_replaces_the_gold_that_it_read(run, news):
    result = run("predict", "news", "--format=brat", "-o", "news", "--overwrite")
    assert (result.exit_code, "is an input" in result.stderr) == (2, True)
    assert {path: path.read_bytes() for path in news} == news


def test_another_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "out"
    late = Output(path, inputs=(), overwrite=False)
    path.write_text("mine")
    for attempt in lambda: Output(path, inputs=(), overwrite=False), lambda: late.write(b"new"):
        with pytest.raises(InputError, match="--overwrite"):
            attempt()
    assert path.read_text() == "mine"
    path.chmod(0o600)
    mode = path.stat().st_mode
    Output(path, inputs=(), overwrite=True).write(b"new")
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)


def test_a_report_replaces_neither_its_session_nor_a_gold_file(run):
    Path("x.zip").write_text("session")
    Path("gold.jsonl").write_text("gold")
    assert "the input file" in run("report", "x.zip", "-o", "x.zip", "--overwrite").stderr
    assert "--overwrite" in run("report", "x.zip", "-o", "gold.jsonl").stderr
    assert (Path("x.zip").read_text(), Path("gold.jsonl").read_text()) == ("session", "gold")


def test_a_suffix_gives_its_format_or_a_refusal():
    formats = "json", "table", "csv"
    names = {"a.CSV": "csv", "a.txt": "table", "a.jsonl": "json", "a.2024": "json", "a": "json"}
    assert {name: format_for(Path(name), formats) for name in names} == names
    assert format_for(Path("a.txt"), ["conllu"]) == format_for(None, ["conllu"]) == "conllu"
    for name in "a.svg", "a.HTML", "a.xlsx":
        with pytest.raises(InputError, match=r"writes no .* Use \.json, \.csv\."):
            format_for(Path(name), formats)


@posix
def test_a_full_disk_is_named_and_the_run_resumes(tmp_path):
    import resource

    def fill():
        with ResumableFile(tmp_path / "out", {}) as file:
            for key in "abcd":
                if key not in file.done:
                    file.append(key, key * 1000)
            file.finish()

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2500, before[1]))
    try:
        with pytest.raises(InputError) as caught:
            fill()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert caught.match("out: this cannot be written .* Free some space")
    fill()
    assert (tmp_path / "out").read_text() == "".join(key * 1000 for key in "abcd")


def test_a_home_that_cannot_be_written_is_named_and_not_the_output(tmp_path, home):
    home.write_text("a file")
    with pytest.raises(InputError, match=r"home \(SUBEVENT_HOME\): this cannot be written"):
        locked(tmp_path / "out").__enter__()


def subevent(*arguments, stdout, **env):
    command = [sys.executable, "-m", "subevent_core", *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(paths.PACKAGE.parent), **env}
    return subprocess.run(command, env=env, stdout=stdout, stderr=subprocess.PIPE)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_gets_one_line():
    with Path("/dev/full").open("w") as full:
        done = subevent("data", "list", stdout=full)
    assert (done.returncode, done.stderr.count(b"\n"), b"No space" in done.stderr) == (2, 1, True)


def test_redirected_output_is_utf8_whatever_the_code_page():
    done = subevent("data", "list", stdout=subprocess.PIPE, PYTHONIOENCODING="cp1252")
    assert "Glavaš".encode() in done.stdout


@posix
def test_the_home_is_made_for_its_owner_alone(home, tmp_path, monkeypatch):
    assert paths.home().stat().st_mode & 0o777 == 0o700
    home.chmod(0o770)  # Shared with a team on purpose.
    assert paths.home().stat().st_mode & 0o777 == 0o770
    monkeypatch.delenv("SUBEVENT_HOME")
    monkeypatch.setattr(paths, "user_data_path", lambda name: tmp_path / name)
    (tmp_path / "subevent-lens").mkdir(0o755)  # As the first release left it.
    assert paths.home().stat().st_mode & 0o777 == 0o700


def marked(count=1, **more):
    mentions = [{"id": "a", "start": 11, "end": 16}, {"id": "b", "start": 24, "end": 31}]
    records = [{"id": f"d{n}", "text": STORM, "mentions": mentions, **more} for n in range(count)]
    Path("in.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return "in.jsonl"


@pytest.mark.parametrize("format", ["csv", "graphml", "brat", "html"])
def test_notes_reach_the_user_in_every_format(run, format):
    result = run("predict", marked(5, language="fi"), "--format", format, "-o", "out")
    if format == "html":
        assert (result.stderr, Path("out").read_text("utf-8").count("not trained on")) == ("", 5)
    else:
        assert "line 1 (d0): The language" in result.stderr
        assert (result.stderr.count("\n"), "5 documents in all" in result.stderr) == (4, True)


def test_a_figure_is_of_one_document_and_follows_the_least_probability(run):
    assert "Use HTML" in run("predict", marked(2), "-o", "a.svg").stderr
    assert (run.loads, Path("a.svg").exists()) == (0, False)
    for least, boxes in (0, 2), (1, 0):
        run("predict", marked(), "-o", "a.svg", "--min-probability", least, "--overwrite")
        assert Path("a.svg").read_text("utf-8").count("<rect") == boxes
    assert "(min-probability)" in run("predict", marked(), "-o", "a.svg").stderr


def test_a_terminal_gets_the_outline_and_a_pipe_the_table(run, monkeypatch):
    assert "probability" in run("predict", marked()).stdout
    terminal = SimpleNamespace(stdout=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("subevent_core.cli.predict.sys", terminal)
    assert "└─ flooded (b)" in run("predict", marked()).stdout


def test_an_error_that_a_library_only_quotes_names_the_file_too(tmp_path):
    named = pytest.raises(InputError, match=r"vectors: .*Free some space")
    with named, paths.replacing(tmp_path / "vectors"):
        raise RuntimeError(f"Error while serializing: I/O error (os error {errno.ENOSPC})")
