"""The default model's saved result for the first example, which is shown while the model loads.

After the shipped weights change, save it anew: `python -m subevent_core.ui.predict.opening`.
"""

from functools import cache

import msgspec

import subevent_core
from subevent_core import paths
from subevent_core.document import Document
from subevent_core.nn import models
from subevent_core.ui.shell.state import examples

FILE = paths.ASSETS / "example-result.json"


class _Saved(msgspec.Struct):
    weights: str
    result: Document


@cache
def result() -> Document | None:
    """The result, unless it is of other weights or another text."""
    saved = msgspec.json.decode(FILE.read_bytes(), type=_Saved)
    current = saved.weights == models.digest(models.DEFAULT)
    return saved.result if current and saved.result.text == examples()[0].text else None


if __name__ == "__main__":
    found = subevent_core.load(device="cpu", precision="float32").predict(examples()[0])
    FILE.write_bytes(msgspec.json.encode(_Saved(models.digest(models.DEFAULT), found)) + b"\n")
