"""Find a coreference model by name or folder."""

from pathlib import Path

from subevent_core import paths
from subevent_core.errors import ModelError
from subevent_core.nn import models

DEFAULT = "dutch"
FILE = "coreference.safetensors"


def available() -> list[str]:
    """The shipped model's name, then those of the user's own."""
    own = sorted((paths.home() / "models").glob(f"*/{FILE}"))
    return list(dict.fromkeys([DEFAULT, *(path.parent.name for path in own)]))


def file(model: str | Path) -> Path:
    """The file of the shipped model, of one of the user's own, or in a folder."""
    if model == DEFAULT:
        return paths.ASSETS / "coreference" / FILE
    for folder in models.places(model):
        if (folder / FILE).is_file():
            return folder / FILE
    raise ModelError(
        f'coreference model "{model}" was not found. Use {", ".join(available())} '
        "or a folder that `subevent train` wrote."
    )
