"""The folder that a run writes: no other run is writing its head, and none is replaced unasked."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from subevent_core import paths, processes
from subevent_core.errors import InputError
from subevent_core.formats.io.output import BusyError, locked
from subevent_core.nn import models
from subevent_core.training.checkpoints import Run

#: The settings that name a trained model which a run learns from.
_MODELS_READ = ("start", "teacher", "members")


def head_of(recipe: Any) -> str | None:
    """The head that a recipe trains. An experiment saves none."""
    experiment: str = getattr(recipe, "experiment", "")
    if recipe.task in ("experiment", "folds") or experiment:
        return None
    return str(getattr(recipe, "name", recipe.task))


@contextmanager
def claimed(recipe: Any, name: str, run: Run, *, overwrite: bool) -> Iterator[Path]:
    """The recipe's `output`, or else a folder called after `name` among the user's models."""
    file = f"{head_of(recipe) or 'scores'}.safetensors"
    with ExitStack() as locks:
        folder = Path(recipe.output).expanduser()
        if not processes.rank():
            if recipe.output:
                locks.enter_context(locked(folder / file))
                _refuse_inputs(recipe, folder / file)
                if (folder / file).exists() and not (overwrite or run.files(folder)):
                    raise InputError(
                        f"{folder / file}: the file exists. Name another output, or add "
                        "--overwrite to replace it."
                    )
            else:
                folder = _free_folder(name, file, run, locks)
            paths.check_room(folder, 4096)
        yield Path(processes.gathered(str(folder), str)[0])


def _free_folder(name: str, file: str, run: Run, locks: ExitStack) -> Path:
    """Where this run was interrupted, or else the first folder that has no model and no run."""
    begun = [f for f in sorted((paths.home() / "models").glob("*")) if run.files(f)]
    busy: list[Path] = []
    while True:
        free = models.unused_folder(name, without=busy)
        folder = next((f for f in begun if f not in busy and not (f / file).exists()), free)
        try:
            locks.enter_context(locked(folder / file))
        except BusyError:
            busy.append(folder)
        else:
            return folder


def _refuse_inputs(recipe: Any, file: Path) -> None:
    head = "relations" if recipe.task == "subevents" else file.stem
    for setting in _MODELS_READ:
        given = getattr(recipe, setting, None) or ()
        for model in given.split(",") if isinstance(given, str) else given:
            if models.head_file(model, head).resolve() == file.resolve():
                raise InputError(f"{file}: this is the input `{setting}`. Name another output.")
    if getattr(recipe, "tuning", "frozen") != "frozen":
        own = {folder.resolve() for folder in file.parent.glob(f"{file.stem}-encoder-*")}
        for encoder in recipe.model.encoders:
            if Path(encoder).resolve() in own:
                raise InputError(f"{encoder}: this is the input encoder. Name another output.")
