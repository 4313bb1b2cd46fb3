"""Find a pretrained model on disk, or download it from the Hugging Face hub.

A name may end in `@REVISION`: a commit, a branch, a tag or a pull request such as `refs/pr/1`.
"""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants, errors, get_session, hf_hub_download, snapshot_download
from safetensors import SafetensorError, safe_open
from tqdm.auto import tqdm

from subevent_core import paths
from subevent_core.errors import ModelError

#: Called with the bytes done and the bytes in all, possibly from another thread.
Progress = Callable[[int, int], None]

#: What a name without a revision stands for. A head is only right on the weights that it learned
#: from, so every encoder of a shipped head is here with its commit.
REVISIONS = {
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "facebook/bart-large-mnli": "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    # Its main branch has pickled weights only.
    "jegormeister/bert-base-dutch-cased-snli": "refs/pr/1",
}
_FILES: dict[str, Any] = {
    # Safetensors only: other weight files are pickles.
    "allow_patterns": ["*.json", "*.txt", "*.model", "model*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*", "coreml/*"],
}


def fetch(name: str, progress: Progress | None = None) -> Path:
    """The folder of the model `name`. The network is used only if it is not on disk and whole.

    Without `progress`, a download draws a bar on standard error.
    """
    folder = on_disk(name)
    damaged = _damaged(folder) if folder else []
    if folder and not damaged:
        return folder
    if Path(name).is_dir():
        raise ModelError(f"{damaged[0]} is cut short or damaged. Copy the folder again.")
    repository, revision = _parts(name)
    bar = _reporting_bar(progress) if progress else None
    try:
        _limit_waiting()
        for file in damaged:
            commit = file.parent.name
            hf_hub_download(
                repository, file.name, revision=commit, force_download=True, tqdm_class=bar
            )
        folder = Path(snapshot_download(repository, revision=revision, tqdm_class=bar, **_FILES))
    except Exception as error:  # The hub client raises its own, httpx's and the system's errors.
        cut = f"{damaged[0]} is cut short. " if damaged else ""
        raise ModelError(f"{cut}Could not download {name}: {_remedy(error, repository)}") from error
    if not _complete(folder):
        raise ModelError(
            f"Could not get {name} with safetensors weights from huggingface.co. If a pull request "
            f"there adds them, name it, as in {repository}@refs/pr/1. Else convert the pickled "
            "weights yourself and give that folder."
        )
    return folder


def on_disk(name: str) -> Path | None:
    """The folder of the model `name`, if it is a folder or has been downloaded."""
    if Path(name).is_dir():
        return Path(name)
    repository, revision = _parts(name)
    with suppress(OSError, ValueError):
        found = snapshot_download(repository, revision=revision, local_files_only=True, **_FILES)
        if _complete(Path(found)):
            return Path(found)
    return None


def _parts(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or REVISIONS.get(repository)


def _complete(folder: Path) -> bool:
    needed = [["config.json"], ["model*.safetensors"], ["tokenizer.json", "vocab.*", "*.model"]]
    return all(any(any(folder.glob(pattern)) for pattern in choice) for choice in needed)


def _damaged(folder: Path) -> list[Path]:
    """The files that end too early, as a full disk or a broken copy leaves them."""
    found = []
    for file in sorted(folder.glob("*.safetensors")):
        try:
            with safe_open(file, framework="numpy"):
                pass
        except (OSError, SafetensorError):
            found.append(file)
    for file in sorted(folder.glob("*.json")):
        with suppress(OSError), file.open("rb") as content:
            content.seek(max(0, file.stat().st_size - 64))
            if not content.read().rstrip().endswith((b"}", b"]")):
                found.append(file)
    return found


def _limit_waiting() -> None:
    """The hub client would wait for ever for a list of files."""
    if _with_timeout not in (hooks := get_session().event_hooks["request"]):
        hooks.append(_with_timeout)


def _with_timeout(request: Any) -> None:
    limits, patience = request.extensions["timeout"], constants.HF_HUB_DOWNLOAD_TIMEOUT
    request.extensions["timeout"] = {step: limit or patience for step, limit in limits.items()}


def _remedy(error: BaseException, repository: str) -> str:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, errors.GatedRepoError):
            return (
                f"it is gated. Ask for access at huggingface.co/{repository}, then log in with "
                "`hf auth login` or set HF_TOKEN."
            )
        if isinstance(cause, errors.RevisionNotFoundError):
            return "the hub has no such revision. Check what follows the @."
        if isinstance(cause, errors.RepositoryNotFoundError | errors.HFValidationError):
            return (
                "there is no such folder, and no such public model on huggingface.co. Check the "
                "name. For a private model, log in with `hf auth login`."
            )
        if isinstance(cause, OSError) and (paths.is_full(cause) or cause.filename):
            return f"{paths.failure(constants.HF_HUB_CACHE, cause)} HF_HOME names another folder."
        if "Timeout" in type(cause).__name__:
            return "the hub did not answer in time. Try again, or raise HF_HUB_DOWNLOAD_TIMEOUT."
        cause = cause.__cause__
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set. Unset it for the first run."
    return f"{type(error).__name__}. Check the connection to huggingface.co, then try again."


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
