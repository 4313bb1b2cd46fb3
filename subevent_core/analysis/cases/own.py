"""The user's own cases. Each is one file, written whole, so writers never meet."""

from collections.abc import Iterable
from pathlib import Path
from time import time_ns
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from subevent_core import paths
from subevent_core.analysis.cases import FORMAT, Case
from subevent_core.analysis.what_if.editing import relocated
from subevent_core.document import LABELS, Document, Span
from subevent_core.errors import InputError


class _Header(msgspec.Struct):
    format: int


def folder() -> Path:
    """Where the cases lie."""
    return paths.home() / "cases"


def add(
    document: Document,
    source: str,
    target: str,
    *,
    expected: str,
    title: str,
    note: str = "",
    heads: Iterable[tuple[int, int | None]] = (),
) -> Case:
    """Store the pair of these two mention ids as a case, unless the very same case is there.

    It keeps the document's other events, and `heads`: corrections as `Changes` holds them.
    """
    pair = document.mention(source), document.mention(target)
    if source == target:
        raise InputError("A case needs two different events. Choose another.")
    spans: dict[int | None, Span] = {n: (w.start, w.end) for n, w in enumerate(document.words)}
    fields = {
        "id": f"{time_ns()}-{uuid4().hex[:8]}",
        "language": document.language,
        "text": document.text,
        "source": (pair[0].start, pair[0].end),
        "target": (pair[1].start, pair[1].end),
        "others": [(m.start, m.end) for m in document.mentions if m not in pair],
        "heads": [(spans[word], spans.get(head)) for word, head in heads],
    }
    case = msgspec.convert(fields | _described(expected, title, note), Case)
    for other in stored()[0]:
        if replace(other, id=case.id) == case:
            return other
    return _write(case)


def edit(case: Case, *, expected: str, title: str, note: str, text: str) -> Case:
    """Store a case anew. Its events and clue follow their words into a changed `text`.

    A changed text is parsed afresh, so it keeps no corrected heads.
    """
    fields = msgspec.structs.asdict(case) | _described(expected, title, note) | {"format": FORMAT}
    if text != case.text:
        source, target = relocated(case.text, text, (case.source, case.target))
        if not source or not target:
            raise InputError("The new text has lost one of the two events. Keep both.")
        clue, others = (
            [*filter(None, relocated(case.text, text, spans or ()))]
            for spans in (case.clue, case.others)
        )
        fields |= {"text": text, "source": source, "target": target, "clue": clue, "heads": ()}
        fields["others"] = None if case.others is None else others
    return _write(msgspec.convert(fields, Case))


def read(path: Path) -> Case:
    """One stored case. Its id is the file's name."""
    try:
        content = path.read_text("utf-8-sig")
        if (found := msgspec.json.decode(content, type=_Header).format) not in (1, FORMAT):
            raise InputError(
                f"{path}: case format {found}, but this release reads up to format {FORMAT}. "
                "Upgrade Subevent Lens."
            )
        return replace(msgspec.json.decode(content, type=Case), id=path.stem)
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


def _described(expected: str, title: str, note: str) -> dict[str, str]:
    if not title.strip():
        raise InputError("The case has no title. Give it one.")
    if expected not in LABELS:
        raise InputError(f'label "{expected}" is unknown. Use {", ".join(LABELS)}.')
    return {"expected": expected, "title": title.strip(), "note": note}


def _write(case: Case) -> Case:
    with paths.replacing(folder() / f"{case.id}.json") as temporary:
        temporary.write_bytes(msgspec.json.encode(case))
    return case


def _files() -> list[Path]:
    return sorted(folder().glob("*.json"))
