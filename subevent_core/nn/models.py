"""Find a model by name or folder. A model is a folder of heads, one safetensors file each."""

from itertools import count
from pathlib import Path

from subevent_core import paths
from subevent_core.errors import ModelError

DEFAULT = "fast"
PARSERS = ("builtin", "trankit")
SHIPPED = paths.ASSETS / "models"
_HEADS = ("parser", "triggers", "relations")


def available() -> list[str]:
    """The names of the shipped models, the default first, and of the user's own."""
    folders = [*sorted(SHIPPED.glob("*")), *sorted((paths.home() / "models").glob("*"))]
    return list(dict.fromkeys([DEFAULT, *(path.name for path in folders if _is_model(path))]))


def places(model: str | Path) -> list[Path]:
    """Where to look for a model, in order. Only a bare name is sought among the known models."""
    named = isinstance(model, str) and Path(model).name == model
    by_name = [SHIPPED / model, paths.home() / "models" / model] if named else []
    return [*by_name, Path(model).expanduser()]


def folder(model: str | Path) -> Path:
    """The folder of a shipped model, one of the user's own, or any that is given as a path."""
    for path in places(model):
        if _is_model(path):
            return path
    raise ModelError(
        f'model "{model}" was not found. Use {", ".join(available())} '
        "or a folder that `subevent train` wrote."
    )


def unused_folder(name: str) -> Path:
    """Where a new model goes among the user's own: `name`, or `name-2` if that is taken."""
    for number in count(1):
        path = paths.home() / "models" / (name if number == 1 else f"{name}-{number}")
        heads = [file for file in path.glob("*.safetensors") if "checkpoint" not in file.name]
        if not heads and not (SHIPPED / path.name).exists():
            break
    return path


def head_file(model: str | Path, head: str) -> Path:
    """A model's file for one head. A head that it does not bring is the default model's."""
    own = folder(model) / f"{head}.safetensors"
    return own if own.exists() else SHIPPED / DEFAULT / own.name


def _is_model(path: Path) -> bool:
    return any((path / f"{head}.safetensors").is_file() for head in _HEADS)
