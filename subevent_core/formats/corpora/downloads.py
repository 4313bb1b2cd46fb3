"""Download a public corpus. Its folder appears whole and checked, or not at all."""

import hashlib
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

import requests

from subevent_core import paths
from subevent_core.errors import InputError
from subevent_core.formats import files
from subevent_core.formats.corpora.catalogue import Corpus, Source
from subevent_core.formats.io import encoding
from subevent_core.formats.io.output import locked

#: Is told the size of each piece that arrives.
Progress = Callable[[int], object]
_PATIENCE = 60


def host() -> str:
    """GitHub, or the server in `SUBEVENT_MIRROR`, which must have the same paths."""
    return (os.environ.get("SUBEVENT_MIRROR") or "https://github.com").rstrip("/")


def checksum(folder: Path, pattern: str) -> str:
    """One SHA-256 over the paths that match `pattern` and the contents of their files."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    total = hashlib.sha256()
    for name in sorted(name for name in found if re.fullmatch(pattern, name)):
        total.update(name.encode() + b"\0" + hashlib.sha256(found[name].read_bytes()).digest())
    return total.hexdigest()


def get(corpus: Corpus, progress: Progress = lambda size: None) -> Path:
    """The corpus's folder, downloaded unless it is there. One that is there is only checked."""
    folder = paths.corpora() / corpus.name
    partial = folder.with_name(f".{corpus.name}.partial")
    with locked(folder), encoding.located(str(folder)):
        if folder.exists():
            if checksum(folder, corpus.files) != corpus.checksum:
                raise InputError("this differs from the published corpus. Move it away first.")
            return folder
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        try:
            for source in corpus.sources:
                _fetch(source, corpus.files, partial, progress)
            if checksum(partial, corpus.files) != corpus.checksum:
                raise InputError(
                    "the download does not have the expected checksum, and was not kept. "
                    f"Try again, or get it from github.com/{corpus.sources[0].repository}."
                )
            for name in corpus.unchecked:
                list(files.read(partial / name))
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return folder


def _fetch(source: Source, pattern: str, folder: Path, progress: Progress) -> None:
    base = f"{host()}/{source.repository}"
    if any(path.endswith("/") for path in source.paths):
        with TemporaryFile(dir=folder) as archive:
            _download(f"{base}/archive/{source.commit}.tar.gz", archive, progress)
            archive.seek(0)
            try:
                _unpack(archive, source, pattern, folder)
            except (tarfile.TarError, zlib.error, EOFError):
                raise InputError(f"the archive from {base} is damaged. Try again.") from None
        return
    for path, name in source.paths.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            _download(f"{base}/raw/{source.commit}/{quote(path)}", file, progress)


def _download(url: str, file: IO[bytes], progress: Progress) -> None:
    try:
        with requests.get(url, stream=True, timeout=_PATIENCE) as response:
            if not response.ok:
                raise InputError(f"{url} answered {response.status_code}. Try again later.")
            for piece in response.iter_content(2**18):
                progress(file.write(piece))
    except requests.RequestException:
        raise InputError(f"the download of {url} failed. Check the network, then retry.") from None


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
