"""Install Trankit and its languages. Each appears whole and tried, or not at all."""

import shutil
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from huggingface_hub import hf_hub_download

from subevent_core.encoder import hub
from subevent_core.errors import InputError, ModelError
from subevent_core.formats.io import encoding
from subevent_core.formats.io.output import locked
from subevent_core.syntax.language import code
from subevent_core.syntax.trankit import files
from subevent_core.syntax.trankit.process import Refused, Worker

REPOSITORY = "uonlp/trankit"
MAX_MEMBER_BYTES = 2**30
#: The ends of the names of the two files that parsing needs.
_NEEDED = (".tagger.mdl", ".vocabs.json")
_TRIAL = [["1", "2", "3", "."]]


def setup(
    languages: Sequence[str],
    *,
    source: Path | None = None,
    force: bool = False,
    say: Callable[[str], object] = lambda message: None,
) -> None:
    """Install what is missing of Trankit and of these languages, and try each language.

    Args:
        source: An archive or a folder with one language's model, in place of the download.
        force: Install again what is there. It is kept until its replacement is complete.
        say: Is told of each step as it starts.
    """
    codes = list({files.name(short): short for short in map(code, languages)}.values())
    if source and len(codes) != 1:
        raise InputError(f"{source}: this is one language's model. Name that one language.")
    staging = files.root() / ".partial"
    with locked(files.root()), encoding.located(str(files.root())):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        try:
            if force or not files.packages().is_dir():
                say(f"Installing Trankit {files.VERSION}")
                _install(staging / "packages")
                _swap(staging / "packages", files.packages())
            with closing(Worker(hub.fetch(files.ENCODER), "cpu")) as worker:
                for language in codes:
                    place = files.folder(language, files.cache())
                    if new := bool(source or force or not place.is_dir()):
                        say(f"Getting the model for {language} from {source or REPOSITORY}")
                        _stage(source or _download(language, staging), language, staging)
                    say(f"Trying the model for {language}")
                    _try(worker, language, staging if new else files.cache())
                    if new:
                        _swap(files.folder(language, staging), place)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _install(folder: Path) -> None:
    options = "--quiet --no-deps --no-compile --no-input --disable-pip-version-check".split()
    pip = [sys.executable, "-P", "-m", "pip", "install", *options, "--target", str(folder)]
    done = subprocess.run(
        [*pip, *files.REQUIREMENTS], capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2].rstrip(".")
        raise ModelError(
            f"pip could not install Trankit ({reason}). Check the connection, the free disk "
            "space and that `python -m pip` runs, then try again."
        )


def _download(language: str, folder: Path) -> Path:
    path = f"models/{files.MODEL_VERSION}/{files.EMBEDDING}/{files.name(language)}.zip"
    try:
        return Path(hf_hub_download(REPOSITORY, path, local_dir=folder))
    except Exception as error:  # The hub client raises its own, httpx's and the system's errors.
        raise ModelError(
            f"Could not download {path} from huggingface.co/{REPOSITORY} "
            f"({type(error).__name__}). Check the connection and try again, or get that file "
            f"another way and run `{files.SETUP} {language} --from FILE`."
        ) from error


def _stage(source: Path, language: str, staging: Path) -> None:
    """Copy the needed files under names of ours, so that no name in an archive is ever a path."""
    folder = files.folder(language, staging)
    folder.mkdir(parents=True)
    for end in _NEEDED:
        target = folder / f"{folder.name}{end}"
        if source.is_dir():
            names = [path.relative_to(source).as_posix() for path in source.rglob(f"*{end}")]
            shutil.copyfile(source / _only(names, end, source), target)
            continue
        try:
            with zipfile.ZipFile(source) as archive:
                member = archive.getinfo(_only(archive.namelist(), end, source))
                if member.file_size > MAX_MEMBER_BYTES:
                    raise ModelError(
                        f"{source.name}: its *{end} is over {MAX_MEMBER_BYTES:,} bytes, too large "
                        "for a Trankit model. Name another file."
                    )
                with archive.open(member) as content, target.open("wb") as file:
                    shutil.copyfileobj(content, file)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise ModelError(
                f"{source.name}: this is not a zip archive that can be read. Get it again."
            ) from None


def _only(names: list[str], end: str, source: Path) -> str:
    # macOS adds a hidden twin of each file to the archives that it makes.
    found = [name for name in names if name.endswith(end) and not Path(name).name.startswith("._")]
    if len(found) != 1:
        raise ModelError(
            f"{source.name}: {len(found)} files here end in {end}. "
            "Name the archive or the folder of one Trankit model."
        )
    return found[0]


def _try(worker: Worker, language: str, cache: Path) -> None:
    try:
        worker.parse(language, _TRIAL, cache)
    except Refused as error:
        advice = (
            f"Run `{files.SETUP} {language} --force`."
            if cache == files.cache()
            else f"It was not kept. Use a model that Trankit trained on {files.EMBEDDING}."
        )
        raise ModelError(
            f'Trankit cannot use the model for "{language}" ({error}). {advice}'
        ) from None


def _swap(new: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    if place.exists():
        place.rename(new.with_name(f"{new.name}.old"))
    new.rename(place)
