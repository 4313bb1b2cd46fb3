"""Where the package's own files and the user's files lie, and how they are written."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

from platformdirs import user_data_path

from subevent_core.errors import InputError, LensError

PACKAGE = Path(__file__).parent
ASSETS = PACKAGE / "assets"
#: Holds app.py, pages/, train/ and .streamlit/: inside the package in a wheel, else the checkout.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parent
_OWNER_ONLY = 0o700


class WriteError(InputError):
    """A file that could not be written. The message names it."""


def home() -> Path:
    """The folder for the user's runs, models and saved analyses, made for its owner alone.

    A folder that the user made and named in `SUBEVENT_HOME` keeps the rights that they gave it.
    """
    named = os.environ.get("SUBEVENT_HOME")
    folder = Path(named).expanduser() if named else user_data_path("subevent-lens")
    with suppress(OSError):  # Reading needs no home, and writing reports its own errors.
        folder.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
        if not named and folder.stat().st_mode & 0o077:
            folder.chmod(_OWNER_ONLY)
    return folder


def corpora() -> Path:
    """The folder that holds the public corpora."""
    default = user_data_path("subevent-lens") / "corpora"
    return Path(os.environ.get("SUBEVENT_DATA") or default).expanduser()


def system_error(error: Exception) -> OSError | None:
    """`error` if it is the system's, or the one that safetensors, tokenizers or shutil quote."""
    if isinstance(error, LensError):
        return None
    quoted = re.search(r"(?:\(os error|\[Errno) (\d+)", str(error))
    if quoted and not getattr(error, "errno", None):
        return OSError(int(quoted[1]), os.strerror(int(quoted[1])))
    return error if isinstance(error, OSError) else None


def is_full(error: OSError) -> bool:
    """Whether a disk or a quota had no room left."""
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def failure(place: Path | str, error: OSError) -> WriteError:
    """Why `place` could not be written, and what to do about it."""
    remedy = "Free some space there" if is_full(error) else "Check the path and its rights"
    return WriteError(f"{place}: this cannot be written ({error.strerror or error}). {remedy}.")


@contextmanager
def writing(place: Path | str) -> Iterator[None]:
    """Report a system error inside as a failure to write `place`."""
    try:
        yield
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        raise
    except Exception as error:
        if cause := system_error(error):
            raise failure(place, cause) from error
        raise


def check_room(folder: Path, size: int) -> None:
    """Make the folder, and refuse it unless `size` bytes fit. Only writing sees every quota."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as probe:
            for start in range(0, size, 2**20):
                probe.write(bytes(min(2**20, size - start)))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that replaces `path` once written, so that no half-written file is left."""
    with writing(path):
        if path.exists() and not path.is_file():  # A device or pipe is written to, never replaced.
            yield path
            return
        path = path.resolve() if path.is_symlink() else path
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(f".{path.name}.{uuid4().hex}")
        try:
            yield temporary
            if path.exists():  # A private file stays private.
                temporary.chmod(path.stat().st_mode)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
