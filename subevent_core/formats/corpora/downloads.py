"""Download a public corpus. Its folder appears whole and checked, or not at all."""

import csv
import hashlib
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter, Retry  # type: ignore[attr-defined]

from subevent_core import paths
from subevent_core.errors import InputError
from subevent_core.formats import conllu
from subevent_core.formats.corpora.catalogue import Corpus, Source
from subevent_core.formats.io import encoding
from subevent_core.formats.io.output import locked

#: Is told the size of each piece that arrives.
Progress = Callable[[int], object]
_PATIENCE = 60
_AT_ONCE = 4
_GITHUB, _RAW = "https://github.com", "https://raw.githubusercontent.com"


def checksum(folder: Path, pattern: str) -> str:
    """One SHA-256 over the paths that match `pattern` and the contents of their files.

    The order of a JSON Lines file's records does not count.
    """
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    total = hashlib.sha256()
    for name in sorted(name for name in found if re.fullmatch(pattern, name)):
        content = found[name].read_bytes()
        if name.endswith(".jsonl"):
            content = b"\n".join(sorted(content.splitlines()))
        total.update(name.encode() + b"\0" + hashlib.sha256(content).digest())
    return total.hexdigest()


def get(corpus: Corpus, progress: Progress = lambda size: None) -> Path:
    """The corpus's folder, downloaded unless it is there. One that is there is only checked."""
    folder = paths.corpora() / corpus.name
    partial = folder.with_name(f".{corpus.name}.partial")
    with locked(folder):
        if folder.exists():
            with encoding.located(str(folder)):
                if checksum(folder, corpus.files) != corpus.checksum:
                    raise InputError("this differs from the published corpus. Move it away first.")
            return folder
        shutil.rmtree(partial, ignore_errors=True)
        try:
            with paths.writing(folder), _session() as session:
                partial.mkdir(parents=True)
                for source in corpus.sources:
                    _fetch(session, source, corpus.files, partial, progress)
                _finish(corpus, partial)
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return folder


def _finish(corpus: Corpus, folder: Path) -> None:
    """Make the corpus of what was downloaded, and check it."""
    # Whatever is wrong with a file that cannot be read, the checksum then refuses it.
    with suppress(ValueError, LookupError, AttributeError, SyntaxError, csv.Error):
        if corpus.build:
            corpus.build(folder)
    if checksum(folder, corpus.files) != corpus.checksum:
        pages = " ".join(source.page for source in corpus.sources)
        raise InputError(
            f"{corpus.name}: the download does not have the expected checksum, and was not kept. "
            f"Try again. Its files are at {pages}"
        )
    for name in corpus.unchecked:
        with encoding.located(name):
            sentences = conllu.sentences(encoding.decode((folder / name).read_bytes()))
            conllu.document(name, sentences, treebank=True)


def _session() -> requests.Session:
    """Keeps its connections, and waits and tries again when the server is busy."""
    again = Retry(5, connect=1, read=1, backoff_factor=1, status_forcelist=(429, 500, 502, 503))
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=again))
    return session


def _url(source: Source, path: str | None = None) -> str:
    """Of one file, or of the whole archive: on GitHub, or on the server in `SUBEVENT_MIRROR`."""
    mirror = os.environ.get("SUBEVENT_MIRROR", "").rstrip("/")
    if path is None:
        return f"{mirror or _GITHUB}/{source.repository}/archive/{source.commit}.tar.gz"
    base = f"{mirror}/{source.repository}/raw" if mirror else f"{_RAW}/{source.repository}"
    return f"{base}/{source.commit}/{quote(path)}"


def _fetch(
    session: requests.Session, source: Source, pattern: str, folder: Path, progress: Progress
) -> None:
    def download(url: str, file: IO[bytes], progress: Progress = lambda size: None) -> int:
        try:
            with session.get(url, stream=True, timeout=_PATIENCE) as response:
                if not response.ok:
                    raise InputError(
                        f"{url} answered {response.status_code}. Try again later, or get the "
                        f"files from {source.page}"
                    )
                for piece in response.iter_content(2**18):
                    progress(file.write(piece))
        except requests.RequestException:
            raise InputError(f"The download of {url} failed. Check the network.") from None
        return file.tell()

    def one_file(path: str) -> int:
        (target := folder / source.paths[path]).parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            return download(_url(source, path), file)

    if not any(path.endswith("/") for path in source.paths):
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            for size in pool.map(one_file, source.paths):
                progress(size)
        finally:
            pool.shutdown(cancel_futures=True)
        return
    with TemporaryFile(dir=folder) as archive:
        download(_url(source), archive, progress)
        archive.seek(0)
        try:
            _unpack(archive, source, pattern, folder)
        except (tarfile.TarError, zlib.error, EOFError):
            raise InputError(f"The archive {_url(source)} is damaged. Try again.") from None


def _unpack(archive: IO[bytes], source: Source, pattern: str, folder: Path) -> None:
    """Write the regular files that the corpus lists, and nothing else."""
    with tarfile.open(fileobj=archive, mode="r|gz") as members:
        for member in members:
            path = member.name.partition("/")[2]
            for start, own in source.paths.items():
                name = own + path.removeprefix(start)
                inside = ".." not in PurePosixPath(name).parts and not re.search(r"^/|[\\:]", name)
                wanted = path.startswith(start) and inside and re.fullmatch(pattern, name)
                if wanted and member.isfile() and (content := members.extractfile(member)):
                    encoding.check_size(name, member.size)
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content.read())
