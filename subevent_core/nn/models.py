"""Find a model by name or folder. A model is a folder of heads, one safetensors file each."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from subevent_core import paths
from subevent_core.errors import ModelError

DEFAULT = "fast"
PARSERS = ("builtin", "trankit")
SHIPPED = paths.ASSETS / "models"


@dataclass(frozen=True)
class Family:
    """Models that do one job. A folder with any of its `heads` holds one."""

    noun: str
    default: str
    shipped: Path
    heads: tuple[str, ...]

    def holds(self, folder: Path) -> bool:
        return any((folder / f"{head}.safetensors").is_file() for head in self.heads)


SUBEVENTS = Family(
    "model", DEFAULT, SHIPPED / DEFAULT, ("parser", "triggers", "shortlist", "relations")
)
COREFERENCE = Family("coreference model", "dutch", paths.ASSETS / "coreference", ("coreference",))


def available(family: Family = SUBEVENTS) -> list[str]:
    """The names of the shipped models, the default first, and of the user's own."""
    folders = [*sorted(SHIPPED.glob("*")), *sorted((paths.home() / "models").glob("*"))]
    return list(dict.fromkeys([family.default, *(p.name for p in folders if family.holds(p))]))


def folder(model: str | Path, family: Family = SUBEVENTS) -> Path:
    """The folder of a shipped model, one of the user's own, or any that is given as a path."""
    if model == family.default:
        return family.shipped
    named = isinstance(model, str) and Path(model).name == model
    by_name = [SHIPPED / model, paths.home() / "models" / model] if named else []
    for path in (*by_name, Path(model).expanduser()):
        if family.holds(path):
            return path
    raise ModelError(
        f'{family.noun} "{model}" was not found. Use {", ".join(available(family))} '
        "or a folder that `subevent train` wrote."
    )


def unused_folder(name: str, *, without: Collection[Path] = ()) -> Path:
    """Where a new model goes among the user's own: `name`, or `name-2` if that is taken."""
    for number in count(1):
        path = paths.home() / "models" / (name if number == 1 else f"{name}-{number}")
        heads = [file for file in path.glob("*.safetensors") if "checkpoint" not in file.name]
        if not heads and not (SHIPPED / path.name).exists() and path not in without:
            break
    return path


def head_file(model: str | Path, head: str) -> Path:
    """A model's file for one head. A head that it does not bring is the default model's."""
    family = COREFERENCE if head in COREFERENCE.heads else SUBEVENTS
    own = folder(model, family) / f"{head}.safetensors"
    return own if own.exists() else family.shipped / own.name


def changed(model: str | Path) -> float:
    """When the newest of a model's heads was written, in seconds since 1970."""
    return max(head_file(model, head).stat().st_mtime for head in SUBEVENTS.heads)


def digest(model: str | Path) -> str:
    """One SHA-256 over the weights that a model's predictions depend on."""
    weights = hashlib.sha256()
    for head in SUBEVENTS.heads:
        weights.update(head_file(model, head).read_bytes())
    return weights.hexdigest()
