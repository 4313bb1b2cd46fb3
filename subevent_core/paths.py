"""Where the package's own files and the user's files lie."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from platformdirs import user_data_path

PACKAGE = Path(__file__).parent
ASSETS = PACKAGE / "assets"
#: Holds app.py, pages/, train/ and .streamlit/: inside the package in a wheel, else the checkout.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parent


def home() -> Path:
    """The folder for the user's runs, models and saved analyses."""
    return Path(os.environ.get("SUBEVENT_HOME") or user_data_path("subevent-lens")).expanduser()


def corpora() -> Path:
    """The folder that holds the public corpora."""
    default = user_data_path("subevent-lens") / "corpora"
    return Path(os.environ.get("SUBEVENT_DATA") or default).expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that replaces `path` once written, so that no half-written file is left."""
    if path.exists() and not path.is_file():  # A device or pipe is written to, never replaced.
        yield path
        return
    path = path.resolve() if path.is_symlink() else path
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
