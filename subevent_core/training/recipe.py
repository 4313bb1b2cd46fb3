"""Recipes: small TOML files that say what to train, changed by `key=value` settings."""

import re
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.encoder.pool import EncoderPool, shared_pool
from subevent_core.errors import InputError
from subevent_core.formats import corpora
from subevent_core.nn.hardware import choose_device, choose_dtype
from subevent_core.nn.heads import Config
from subevent_core.syntax.words import with_words
from subevent_core.training import checkpoints
from subevent_core.training.loop import Batch, Model, Schedule, Task, fit

RECIPES = paths.PROJECT / "train"
#: Files, folders or named corpora: a list, or one string with commas between them.
Sources = str | tuple[str, ...]


class Recipe(Config, frozen=True, kw_only=True):
    """The settings that every task has.

    Attributes:
        output: The model's folder. By default a new one among the user's models.
    """

    task: str
    train: Sources
    dev: Sources
    output: str
    seed: int = 1
    device: str = "auto"
    precision: str = "auto"
    schedule: Schedule = Schedule()

    def pool(self) -> EncoderPool:
        """Frozen encoders on the recipe's device."""
        device = choose_device(self.device)
        return shared_pool(device, choose_dtype(device, self.precision))

    def fit(self, model: Model, task: Task[Model, Batch]) -> float:
        """Run the training loop. A killed run resumes if nothing that it reads has changed."""
        checkpoint = checkpoints.current().checkpoint(self, Path(self.output))
        dtype = self.pool().dtype
        return fit(model, task, self.schedule, seed=self.seed, dtype=dtype, checkpoint=checkpoint)


R = TypeVar("R", bound=Config)


def names(sources: Sources) -> Sequence[str]:
    """Each of the sources by itself."""
    return sources.split(",") if isinstance(sources, str) else sources


def documents(sources: Sources) -> list[Document]:
    """The documents of `sources`, split into words."""
    return [with_words(document) for name in names(sources) for document in corpora.load(name)]


def read(name: str, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """The settings of a shipped recipe or a TOML file, with `key=value` overrides applied."""
    path = Path(name) if name.endswith(".toml") else RECIPES / f"{name}.toml"
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError:
        known = ", ".join(sorted(file.stem for file in RECIPES.glob("*.toml")))
        raise InputError(f'recipe "{name}" was not found. Use a .toml file or {known}.') from None
    except ValueError as error:
        raise InputError(f"{path}: {error}. Correct the TOML.") from None
    settings.setdefault("output", "")
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise InputError(f'setting "{override}" has no value. Write it as key=value.')
        *tables, last = key.split(".")
        table = settings
        for part in tables:
            if not isinstance(table := table.setdefault(part, {}), dict):
                raise InputError(f'setting "{key}": "{part}" has no settings under it.')
        try:
            table[last] = tomllib.loads(f"v={value}")["v"] if value[:1] in ("[", "{") else value
        except ValueError:
            raise InputError(f'setting "{key}": {value} is not a TOML list or table.') from None
    return settings


def check(settings: dict[str, Any], kind: type[R]) -> R:
    """The settings as a recipe, or an error that names the wrong one."""
    try:
        return msgspec.convert(settings, kind, strict=False)
    except msgspec.ValidationError as error:
        message = str(error).replace("$.", "").replace("Object missing", "Object is missing")
        message = message.replace("Object", "The recipe")
        if unknown := re.search(r"unknown field `(.*?)`", message):
            keys = re.findall(r"name='(\w+)'", repr(msgspec.inspect.type_info(kind)))
            message += "".join(
                f". Did you mean `{k}`?" for k in get_close_matches(unknown[1], keys, 1)
            )
        elif missing := re.search(r"required field `(.*?)`", message):
            message += f". Add {missing[1]}=..."
        raise InputError(message) from None
