import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import networkx as nx
import pytest

from subevent_core import InputError, formats, paths
from subevent_core.formats import predictions
from subevent_core.formats.io.output import ResumableFile, locked

STORM = "During the storm, waves flooded the harbour."
TEXTS = [STORM, "The bridge collapsed.", "During the war, troops attacked the town."]


def write_lines(path, texts):
    lines = (json.dumps({"id": f"d{n}", "text": text}) + "\n" for n, text in enumerate(texts))
    Path(path).write_text("".join(lines))


def ids(path):
    return [document.id for document in formats.read(path)]


def test_the_default_table(run):
    lines = run("predict", "-", "--include-norel", input=STORM).stdout.splitlines()
    assert lines[0].startswith("stdin (en): ")
    assert lines[1].split() == ["source", "label", "target", "probability"]
    assert "storm (e1)" in lines[2]


def test_a_table_cannot_steer_the_terminal(run):
    output = run("predict", "-", input=json.dumps({"id": "\x07\x9b2J", "text": STORM})).stdout
    assert output.startswith("\ufffd\ufffd2J (en)")


def test_given_mentions_keep_their_ids_in_every_format(run):
    mentions = [{"id": "=x", "start": 11, "end": 16}, {"id": "y", "start": 24, "end": 31}]
    Path("storm.jsonl").write_text(json.dumps({"text": STORM, "mentions": mentions}))
    for output in ["a.jsonl"], ["a.csv"], ["a.graphml"], ["a", "--format", "brat"]:
        assert run("predict", "storm.jsonl", "--include-norel", "-o", *output).exit_code == 0
    (result,) = formats.read("a.jsonl")
    assert (result.id, [(r.source, r.target) for r in result.relations]) == ("storm", [("=x", "y")])
    for name in "a.csv", "a.graphml", "a":
        assert predictions.read(name, [result])[0].relations == result.relations


def test_a_named_corpus(run):
    printed = run("predict", "examples:da", "--format", "json").stdout
    assert {json.loads(line)["language"] for line in printed.splitlines()} == {"da"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["good.txt", "missing.txt"],
        ["a.pdf"],
        ["empty"],
        ["good.txt", "--language", "Klingon!"],
        ["good.txt", "--model", "none"],
        ["good.txt", "--format", "brat"],
        ["good.txt", "-o", "good.txt", "--overwrite"],
        ["good.txt", "-o", "a.pdf"],
        ["good.txt", "-o", "empty"],
        ["good.txt", "-o", "a.pdf/out.jsonl"],
        ["a.pdf", "-o", "good.txt", "--overwrite"],
    ],
    ids=" ".join,
)
def test_bad_input_is_refused_in_one_line_before_the_model_loads(run, arguments):
    Path("good.txt").write_text(STORM)
    Path("a.pdf").write_text("%PDF-1.4")
    Path("empty").mkdir()
    result = run("predict", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n"), run.loads) == (2, "", 1, 0)
    assert (Path("good.txt").read_text(), Path("a.pdf").read_text()) == (STORM, "%PDF-1.4")


def test_bad_documents_are_named_the_rest_go_on_and_a_second_run_adds_the_mended(run):
    Path("in").mkdir()
    Path("in/a.pdf").write_text("%PDF-1.4")
    write_lines("in/news.jsonl", [STORM, " ", 7, STORM])
    result = run("predict", "in", "-o", "in/out.jsonl")
    assert (result.exit_code, ids("in/out.jsonl")) == (2, ["d0", "d3"])
    for message in "a.pdf: ", "line 2 (d1): there is no text", "line 3: expected `str`", "3 of 5":
        assert message in result.stderr
    Path("in/a.pdf").unlink()
    write_lines("in/news.jsonl", [STORM, *TEXTS[1:], STORM])
    assert run("predict", "in", "-o", "in/out.jsonl").exit_code == 0
    assert ids("in/out.jsonl") == ["d0", "d3", "d1", "d2"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.graphml"])
def test_a_run_that_was_cut_off_ends_as_a_whole_one_does(run, name):
    write_lines("news.jsonl", TEXTS)
    Path("more.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    second = "news.jsonl" if name == "out.jsonl" else "more.jsonl"  # The others need distinct ids.
    command = "predict", "news.jsonl", second, "--include-norel", "-o", name
    run(*command)
    whole = Path(name).read_bytes()
    for size in 0, 5, len(whole) // 3, len(whole) - 1, len(whole):
        os.truncate(name, size)
        assert run(*command).exit_code == 0
        assert Path(name).read_bytes() == whole
    loads = run.loads
    assert "6 of 6 documents are there already" in run(*command).stderr
    assert run.loads == loads
    assert name != "out.graphml" or nx.read_graphml(name).size()


def test_a_kill_after_any_byte_loses_and_doubles_nothing(tmp_path):
    path, journal = tmp_path / "out", tmp_path / ".out.journal"

    def finish():
        with ResumableFile(path, {}, "head\n") as file:
            for key in "abc":
                if key not in file.done:
                    file.append(key, "" if key == "b" else f"é{key * 50}\n")
            file.finish("foot\n")
        return path.read_bytes()

    whole = finish()
    first, *lines = journal.read_bytes().splitlines(keepends=True)
    writes, rest = [(journal, byte) for byte in first], iter(whole)
    for line in lines:
        writes += [(journal, byte) for byte in line]
        writes += [(path, next(rest)) for _ in range(int(line.split()[1]))]
    for count in range(len(writes) + 1):
        for file in path, journal:
            file.write_bytes(bytes(byte for where, byte in writes[:count] if where == file))
        assert finish() == finish() == whole


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda: None, ["--include-norel"], "other settings (include-norel)"),
        (lambda: write_lines("news.jsonl", TEXTS[::-1]), [], "other documents"),
        (lambda: Path("out").write_text("mine"), [], "was changed"),
        (lambda: Path("out").write_text(Path("out").read_text() + "x"), [], "was added to"),
        (lambda: Path(".out.journal").unlink(), [], "exists"),
        (lambda: Path(".out.journal").write_text("[1]\n"), [], "damaged"),
        (lambda: Path(".out.journal").write_text('{"format": 2}\n'), [], "newer"),
    ],
)
def test_another_file_is_neither_added_to_nor_replaced_unasked(run, change, options, cause):
    write_lines("news.jsonl", TEXTS)
    run("predict", "news.jsonl", "-o", "out")
    change()
    before = Path("out").read_bytes()
    result = run("predict", "news.jsonl", "-o", "out", *options)
    assert (result.exit_code, Path("out").read_bytes()) == (2, before)
    assert cause in result.stderr
    assert run("predict", "news.jsonl", "-o", "out", "--overwrite", *options).exit_code == 0
    assert ids("out") == ["d0", "d1", "d2"]


def test_brat_files_are_not_replaced_unasked(run):
    write_lines("news.jsonl", TEXTS[:2])
    Path("out").mkdir()
    Path("out/d0.ann").write_text("mine")
    result = run("predict", "news.jsonl", "--format", "brat", "-o", "out")
    assert (result.exit_code, Path("out/d0.ann").read_text()) == (2, "mine")
    assert Path("out/d1.txt").read_text() == TEXTS[1]


def test_two_runs_cannot_write_one_file(tmp_path):
    with locked(tmp_path / "out"), pytest.raises(InputError, match="another run"):
        locked(tmp_path / "out").__enter__()


def test_reading_holds_one_document_at_a_time(tmp_path):
    write_lines(tmp_path / "news.jsonl", [STORM * 100] * 1000)
    tracemalloc.start()
    count = sum(1 for _ in formats.read(tmp_path / "news.jsonl"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000
    assert peak < (tmp_path / "news.jsonl").stat().st_size / 10


def test_two_processes_give_the_output_of_one(run):
    write_lines("news.jsonl", [*TEXTS, " ", *TEXTS * 5])
    run("predict", "news.jsonl", "-o", "one.jsonl", "--device", "cpu")
    run("predict", "news.jsonl", "-o", "two.jsonl", "--device", "cpu")
    os.truncate("two.jsonl", 500)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = ["-m", "subevent_core", "predict", "news.jsonl", "-o", "two.jsonl", "--device", "cpu"]
    done = subprocess.run(
        [*torchrun, *local, *command],
        env=os.environ | {"PYTHONPATH": str(paths.PACKAGE.parent)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode
    assert done.stderr.count("line 4 (d3): there is no text") == 1
    assert Path("two.jsonl").read_bytes() == Path("one.jsonl").read_bytes()
