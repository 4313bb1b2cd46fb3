"""Downloads, from a server on this machine that has GitHub's paths."""

import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from subevent_core import InputError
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
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", len(body) + answers.get("missing", 0))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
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
