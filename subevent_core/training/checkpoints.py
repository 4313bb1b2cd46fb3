"""A run's state on disk, which is resumed only for the very data, models and code that made it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from subevent_core import paths, processes
from subevent_core.training import fingerprint


@dataclass(frozen=True)
class Checkpoint:
    """A file for the state of one fit.

    Attributes:
        key: Stands for all that the state was learned from.
        kept: The file outlives the fit, until the model has been saved.
    """

    path: Path
    key: str
    kept: bool = False

    def restore(self, state: Sequence[Tensor]) -> bool:
        """Fill `state` from the file, unless that is missing, damaged or for another key."""
        try:
            with safe_open(self.path, framework="pt") as file:
                if (file.metadata() or {}).get("key") != self.key:
                    return False
                shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
                if shapes != {str(n): list(tensor.shape) for n, tensor in enumerate(state)}:
                    return False
                for number, tensor in enumerate(state):
                    tensor.copy_(file.get_tensor(str(number)))
        except (OSError, SafetensorError):
            return False
        return True

    def store(self, state: Sequence[Tensor]) -> None:
        """Replace the file, in the first process."""
        if not processes.rank():
            with paths.replacing(self.path) as temporary:
                save_file({str(n): t for n, t in enumerate(state)}, temporary, {"key": self.key})

    def end(self, state: Sequence[Tensor]) -> None:
        """The fit is over: hold its last state if the file is `kept`, and else remove it."""
        if self.kept:
            with suppress(paths.WriteError):  # There may still be room for the model itself.
                self.store(state)
        elif not processes.rank():
            self.path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Run:
    """One `subevent train`, which may hold several fits.

    Attributes:
        id: Stands for the recipe's settings.
        saves_model: Its fits end in one model, and none may be lost before that is written.
    """

    id: str = "fit"
    saves_model: bool = False
    contents: fingerprint.Contents = field(default_factory=fingerprint.Contents)

    def checkpoint(self, recipe: object, folder: Path) -> Checkpoint:
        """The checkpoint in `folder` for a fit with these settings."""
        name = f"checkpoint-{self.id}-{fingerprint.of_settings(recipe)}.safetensors"
        return Checkpoint(folder / name, self.contents.key(recipe), self.saves_model)

    def files(self, folder: Path) -> list[Path]:
        """The checkpoints that this run, or an earlier start of it, has left in `folder`."""
        return list(folder.glob(f"checkpoint-{self.id}-*.safetensors"))

    @contextmanager
    def under_way(self, folder: Path) -> Iterator[None]:
        """Make this the `current` run. Its checkpoints go once the block has ended well."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)
        for file in () if processes.rank() else self.files(folder):
            file.unlink()


_current: ContextVar[Run | None] = ContextVar("run", default=None)


def current() -> Run:
    """The run that is under way. A fit that a program starts by itself is a run of its own."""
    return _current.get() or Run()
