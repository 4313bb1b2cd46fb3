"""Working folders in the user's home. One that a killed process left is removed later."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from subevent_core import paths
from subevent_core.errors import InputError
from subevent_core.formats.io.output import locked

_PREFIX = "training-"
_DIGITS = 32


@contextmanager
def folder() -> Iterator[Path]:
    """A new folder for its owner alone, which is locked for as long as it is in use."""
    sweep()
    path = paths.home() / f"{_PREFIX}{uuid4().hex}"
    with locked(path):
        with paths.writing(paths.home()):
            path.mkdir(0o700)
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)


def sweep() -> None:
    """Remove the folders that no process holds. A user's own `training-data` is not among them."""
    for path in paths.home().glob(_PREFIX + "[0-9a-f]" * _DIGITS):
        with suppress(InputError), locked(path):
            shutil.rmtree(path, ignore_errors=True)
