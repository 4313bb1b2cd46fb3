"""Downloads of models, from a server on this machine that answers as the hub does."""

import json
import re
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import numpy as np
import pytest
from huggingface_hub import close_session, constants
from safetensors import safe_open
from safetensors.numpy import save

from subevent_core import ModelError, paths
from subevent_core.encoder import hub, similarity

MAIN, PULL = "a" * 40, "b" * 40
WEIGHTS = save({"weight": np.arange(50_000, dtype=np.float32)})
FILES = {"config.json": b"{}", "vocab.txt": b"a", "pytorch_model.bin": b"pickle"}
_REQUEST = re.compile(r"/(?:api/models/)?[^/]+/[^/]+/(revision|tree|resolve)/([^/?]+)/?([^?]*)")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Every repository has pickles on its main branch, and safetensors in its pull request 1."""
    state = SimpleNamespace(asked=[], cut=False, gated=False, hangs="", over=threading.Event())
    commits = {MAIN: FILES, PULL: FILES | {"model.safetensors": WEIGHTS}}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            if not (request := _REQUEST.match(self.path)):
                return self.answer(404)
            kind, revision, name = map(unquote, request.groups())
            commit = {"main": MAIN, "refs/pr/1": PULL}.get(revision, revision)
            if kind == state.hangs:
                return state.over.wait(60)
            if commit not in commits:
                return self.answer(404, **{"X-Error-Code": "RevisionNotFound"})
            if kind == "revision":
                return self.answer(200, json.dumps({"id": "a/b", "sha": commit}).encode())
            files = {name: (c, sha1(c).hexdigest()) for name, c in commits[commit].items()}
            if kind == "tree":
                tree = [
                    {"type": "file", "path": name, "size": len(content), "oid": id}
                    for name, (content, id) in files.items()
                ]
                return self.answer(200, json.dumps(tree).encode())
            if state.gated:
                return self.answer(401, **{"X-Error-Code": "GatedRepo"})
            content, id = files[name]
            return self.answer(200, content, ETag=f'"{id}"', **{"X-Repo-Commit": commit})

        do_HEAD = do_GET

        def answer(self, status, body=b"", **headers):
            self.send_response(status)
            for header in (headers | {"Content-Length": len(body)}).items():
                self.send_header(*header)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(b"" if state.cut and body == WEIGHTS else body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # The client's pauses.
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        close_session()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield state
        state.over.set()
        server.shutdown()
    close_session()


def test_the_first_download_shows_progress_and_the_next_use_asks_nothing(served):
    shown = []
    folder = hub.fetch(similarity.PAPER, lambda *progress: shown.append(progress))
    assert (folder.name, (folder / "model.safetensors").read_bytes()) == (PULL, WEIGHTS)
    assert max(shown) == (len(WEIGHTS) + 3,) * 2
    assert not any("pytorch_model" in path for path in served.asked)
    served.asked.clear()
    assert hub.fetch(similarity.PAPER) == hub.fetch(f"{similarity.PAPER}@{PULL}") == folder
    assert served.asked == []


def test_a_pinned_model_is_asked_for_by_its_commit_alone(served, monkeypatch):
    monkeypatch.setitem(hub.REVISIONS, "a/b", PULL)
    assert hub.fetch("a/b").name == PULL
    assert all(PULL in path for path in served.asked)


def test_a_download_that_is_cut_short_fails_and_then_works(served):
    served.cut = True
    with pytest.raises(ModelError, match="try again"):
        hub.fetch("a/b@refs/pr/1")
    served.cut = False
    assert (hub.fetch("a/b@refs/pr/1") / "model.safetensors").read_bytes() == WEIGHTS


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_truncated_file_is_fetched_again_or_named(served, name, monkeypatch):
    file = hub.fetch("a/b@refs/pr/1") / name
    whole = file.read_bytes()
    file.write_bytes(whole[:-1])
    with pytest.raises(ModelError, match=f"{name} is cut short.*Copy"):
        hub.fetch(str(file.parent))
    with monkeypatch.context() as patch, pytest.raises(ModelError, match=f"{name} is cut.*OFFLINE"):
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        hub.fetch("a/b@refs/pr/1")
    hub.fetch("a/b@refs/pr/1")
    assert file.read_bytes() == whole


@pytest.mark.parametrize(
    ("name", "trouble", "remedy"),
    [
        ("a/b", {}, "a/b@refs/pr/1"),
        ("a/b@v9", {}, "no such revision"),
        ("./no/such/folder", {}, "no such folder"),
        ("a/b@refs/pr/1", {"gated": True}, "gated.*hf auth login"),
        ("a/b@refs/pr/1", {"hangs": "revision"}, "did not answer"),
        (f"a/b@{PULL}", {"hangs": "tree"}, "did not answer"),
    ],
)
def test_a_failure_says_what_to_do(served, name, trouble, remedy, monkeypatch):
    vars(served).update(trouble)
    if served.hangs:
        monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.05)
    with pytest.raises(ModelError, match=remedy):
        hub.fetch(name)


def test_every_encoder_of_a_shipped_head_is_pinned_to_a_commit():
    named = set()
    for path in paths.ASSETS.rglob("*.safetensors"):
        with safe_open(path, framework="numpy") as file:
            named |= set(re.findall(r'"([\w-]+/[\w.-]+)"', file.metadata()["config"]))
    assert named
    assert all(re.fullmatch("[0-9a-f]{40}", hub.REVISIONS.get(name, "")) for name in named), named
