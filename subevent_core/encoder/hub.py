"""Find a pretrained model on disk, or download it from the Hugging Face hub."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from tqdm.auto import tqdm

from subevent_core.errors import ModelError

#: Called with the bytes done and the bytes in all, possibly from another thread.
Progress = Callable[[int, int], None]

# Safetensors only: other weight files are pickles.
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def fetch(name: str, progress: Progress | None = None) -> Path:
    """The folder of the model `name`. The network is used only if it is not on disk yet.

    Without `progress`, a download draws a bar on standard error.
    """
    if Path(name).is_dir():
        return Path(name)
    files: dict[str, Any] = {"allow_patterns": _FILES, "ignore_patterns": _OTHER_RUNTIMES}
    with suppress(OSError, ValueError):
        if _complete(folder := Path(snapshot_download(name, local_files_only=True, **files))):
            return folder
    try:
        bar = _reporting_bar(progress) if progress else None
        folder = Path(snapshot_download(name, tqdm_class=bar, **files))
    except Exception as error:  # The hub client raises its own, httpx's and the system's errors.
        raise ModelError(
            f"Could not download {name} from huggingface.co ({type(error).__name__}). "
            "Check the name, the connection and the free disk space, then try again."
        ) from error
    if not _complete(folder):
        raise ModelError(
            f"Could not get {name} with safetensors weights from huggingface.co. Check the "
            "connection. If it has only pickled weights, convert them and give that folder."
        )
    return folder


def _complete(folder: Path) -> bool:
    needed = [["config.json"], ["model*.safetensors"], ["tokenizer.json", "vocab.*", "*.model"]]
    return all(any(any(folder.glob(pattern)) for pattern in choice) for choice in needed)


def _reporting_bar(progress: Progress) -> Any:
    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.unit == "B" and self.total:
                progress(int(self.n), int(self.total))

    return Bar
