"""Downloads, from a server on this machine that has GitHub's paths."""

import csv
import io
import json
import tarfile
import threading
from dataclasses import replace
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from subevent_core import InputError
from subevent_core.formats import corpora as named
from subevent_core.formats.corpora import catalogue, downloads

FILES = {"en/test/a.tsvx": b"Text\tOne.\n", "notes.txt": b"Two."}
ARCHIVE, RAW = "/owner/data/archive/abc.tar.gz", "/owner/more/raw/def/a%2Bb/notes.txt"


def archive(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"data-abc/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return data.getvalue()


@pytest.fixture
def served(monkeypatch):
    """The server's answers by path. Under "missing", how many more bytes it promises."""
    others = dict.fromkeys(["run.py", "sets/run.py", "sets/../../out.tsvx"], b"x")
    answers = {
        ARCHIVE: archive({"sets/en/test/a.tsvx": FILES["en/test/a.tsvx"], **others}),
        RAW: FILES["notes.txt"],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = answers.get(self.path, b"")
            busy = answers.pop(f"busy {self.path}", None)
            self.send_response(busy or (200 if body else 404))
            self.send_header("Content-Length", len(body) + answers.get("missing", 0))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("SUBEVENT_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield answers
        server.shutdown()


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBEVENT_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def corpus(served, data, tmp_path, monkeypatch):
    for name, content in FILES.items():
        (tmp_path / "right" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "right" / name).write_bytes(content)
    pattern = r".*\.tsvx|notes\.txt"
    sources = (
        catalogue.Source("owner/data", "abc", {"sets/": ""}),
        catalogue.Source("owner/more", "def", {"a+b/notes.txt": "notes.txt"}),
    )
    checksum = downloads.checksum(tmp_path / "right", pattern)
    corpus = catalogue.Corpus("tiny", "Tiny", "us", "", "CC0", sources, pattern, checksum)
    monkeypatch.setitem(catalogue.CORPORA, "tiny", corpus)
    return corpus


def test_a_download_shows_the_licence_and_keeps_only_the_corpus(run, corpus, data, served):
    (data / ".tiny.partial").mkdir(parents=True)  # As a kill leaves it.
    (data / ".tiny.partial" / "old.tsvx").write_text("half")
    result = run("data", "get", "tiny")
    assert (result.exit_code, "Licence: CC0" in result.stderr) == (0, True)
    files = {
        p.relative_to(data).as_posix(): p.read_bytes() for p in data.parent.rglob("data/**/*.*")
    }
    assert files == {f"tiny/{name}": content for name, content in FILES.items()}
    assert not list(data.parent.rglob("out.tsvx"))
    served.clear()
    assert run("data", "get", "tiny").exit_code == 0
    (data / "tiny" / "notes.txt").write_text("mine")
    assert "differs" in run("data", "get", "tiny").stderr
    assert (data / "tiny" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({RAW: b"Other."}, "checksum"),
        ({RAW: b""}, "404"),
        ({ARCHIVE: b"<html>Sign in</html>"}, "damaged"),
        ({"missing": 10}, "failed"),
    ],
)
def test_a_failed_download_leaves_nothing(corpus, data, served, change, cause):
    served.update(change)
    with pytest.raises(InputError, match=cause):
        downloads.get(corpus)
    assert not list(data.iterdir())


def test_an_interruption_leaves_nothing(corpus, data):
    def interrupt(size):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        downloads.get(corpus, interrupt)
    assert not list(data.iterdir())


def test_a_file_without_a_checksum_must_be_readable(corpus, data, served):
    served["/owner/more/raw/def/t"] = b"<html>"
    sources = (*corpus.sources, catalogue.Source("owner/more", "def", {"t": "t.conllu"}))
    with pytest.raises(InputError, match="not a CoNLL-U word"):
        downloads.get(replace(corpus, sources=sources, unchecked=("t.conllu",)))
    assert not list(data.iterdir())


def test_a_busy_server_is_asked_again_and_progress_adds_up(corpus, served):
    served[f"busy {RAW}"], sizes = 429, []
    downloads.get(corpus, sizes.append)
    assert sum(sizes) == len(served[RAW]) + len(served[ARCHIVE])


def test_a_failure_leads_to_the_files_at_their_commit(corpus, served):
    del served[RAW]
    with pytest.raises(InputError, match=r"github\.com/owner/more/tree/def"):
        downloads.get(corpus)


def test_every_treebank_comes_with_its_train_file():
    for source in catalogue.CORPORA["ud"].sources:
        assert sum(path.endswith("-train.conllu") for path in source.paths) == 1


def sources_of_texts(folder):
    """The files of the three repositories, in their own formats, as the articles imply them."""
    found = {
        file.stem: [json.loads(line) for line in file.read_bytes().splitlines()]
        for file in folder.glob("*.jsonl")
    }
    files = {"raw/ids.tsv": "other\n" + "".join(f"{r['id']}\n" * 2 for r in found["ntrex-en"])}
    for name in [name for name in found if name.startswith("ntrex")]:
        lines = "Left out.\n" + "".join(f"{record['text']} \n" for record in found[name])
        files[f"raw/{name[-2:]}.txt"] = lines.replace("\n", "\r\n")
    for year, records in (2019, found["wikinews-en"][:99]), (2020, found["wikinews-en"][99:]):
        rows = [[r["id"], year, *f"{r['text']}\n\n".split("\n", 1)] for r in records]
        table = csv.writer(content := io.StringIO(), lineterminator="\n")
        table.writerows([["url", "date", "title", "text"], ["other", year, "Left", "out."], *rows])
        files[f"raw/{year}.csv"] = content.getvalue()
    for record in found["wikipedia-en"] + found["wikipedia-nl"]:
        files[f"raw/{record['id']}.naf"] = (
            f'<NAF><nafHeader><public uri="{escape(record["url"])}"/></nafHeader>'
            f"<raw><![CDATA[{record['text']}]]></raw></NAF>"
        )
    return {
        f"/{source.repository}/raw/{source.commit}/{path}": files[own].encode()
        for source in catalogue.CORPORA["texts"].sources
        for path, own in source.paths.items()
    }


def test_texts_are_put_together_as_they_were_labelled(corpora, run, served, request):
    if not (corpora / "texts").is_dir():
        pytest.skip("needs the corpus texts")
    served.update(sources_of_texts(corpora / "texts"))
    expected = list(named.load("texts:wikipedia-nl"))
    data = request.getfixturevalue("data")
    result = run("data", "get", "texts")
    assert (result.exit_code, "CC BY 2.5" in result.stderr) == (0, True)
    assert len(list((data / "texts").iterdir())) == 9
    assert list(named.load("texts:wikipedia-nl")) == expected
    assert list(named.load("real:dev"))


def test_a_source_that_cannot_be_built_from_is_refused(corpus, data):
    with pytest.raises(InputError, match="checksum"):
        downloads.get(replace(corpus, build=lambda folder: json.loads("<html>"), checksum="other"))
    assert not list(data.iterdir())
