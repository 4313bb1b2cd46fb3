"""The user's own cases. Each is one file, written whole, so writers never meet."""

from pathlib import Path
from time import time_ns
from uuid import uuid4

import msgspec

from subevent_core import paths
from subevent_core.analysis.cases import FORMAT, Case
from subevent_core.document import LABELS, Document
from subevent_core.errors import InputError


class _Header(msgspec.Struct):
    format: int


def folder() -> Path:
    """Where the cases lie."""
    return paths.home() / "cases"


def add(
    document: Document, source: str, target: str, *, expected: str, title: str, note: str = ""
) -> Case:
    """Store the pair of these two mention ids as a case, with the document's other events."""
    pair = document.mention(source), document.mention(target)
    if source == target:
        raise InputError("A case needs two different events. Choose another.")
    if not title.strip():
        raise InputError("The case has no title. Give it one.")
    if expected not in LABELS:
        raise InputError(f'label "{expected}" is unknown. Use {", ".join(LABELS)}.')
    fields = {
        "id": f"{time_ns()}-{uuid4().hex[:8]}",
        "title": title.strip(),
        "language": document.language,
        "text": document.text,
        "source": (pair[0].start, pair[0].end),
        "target": (pair[1].start, pair[1].end),
        "expected": expected,
        "note": note,
        "others": [(m.start, m.end) for m in document.mentions if m not in pair],
    }
    case = msgspec.convert(fields, Case)
    path = folder() / f"{case.id}.json"
    try:
        with paths.replacing(path) as temporary:
            temporary.write_bytes(msgspec.json.encode(case))
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Check SUBEVENT_HOME."
        ) from error
    return case


def read(path: Path) -> Case:
    """One stored case. Its id is the file's name."""
    try:
        content = path.read_text("utf-8-sig")
        if (found := msgspec.json.decode(content, type=_Header).format) != FORMAT:
            raise InputError(
                f"{path}: case format {found}, but this release reads format {FORMAT}. "
                "Upgrade Subevent Lens."
            )
        return msgspec.structs.replace(msgspec.json.decode(content, type=Case), id=path.stem)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Repair or remove it.") from error


def stored() -> tuple[list[Case], list[str]]:
    """The cases, oldest first, and a message for each file that was refused and left as it is."""
    cases, refused = [], []
    for path in _files():
        try:
            cases.append(read(path))
        except InputError as error:
            refused.append(str(error))
    return cases, refused


def remove(case: Case) -> None:
    """Delete a stored case, if it is still there."""
    for path in _files():
        if path.stem == case.id:
            path.unlink(missing_ok=True)


def _files() -> list[Path]:
    return sorted(folder().glob("*.json"))
