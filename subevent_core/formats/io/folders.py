"""Which files of a folder are documents, and under which ids."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import product
from pathlib import Path, PurePath
from typing import TypeVar

P = TypeVar("P", bound=PurePath)
#: What lies beside a corpus without being part of it.
_BESIDE = re.compile(
    r"(?:README|LICEN[CS]E|COPYING).*|~\$.*|.*\.conf"
    r"|(?i:(?:readme|licen[cs]e|copying)(?:\.\w+)?|splits\.json|thumbs\.db|desktop\.ini)"
)


def listing(folder: Path, without: Collection[Path] = ()) -> Iterator[Path]:
    """The files in a folder and those inside it, by name. Links to folders are not followed."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if without and path.resolve() in without:
            continue
        if not path.is_dir():
            if not _BESIDE.fullmatch(path.name):
                yield path
        elif not path.is_symlink():
            yield from listing(path, without)


def distinct(files: list[P]) -> list[P]:
    """The files less those that another stands for: brat's texts and HiEve's unprocessed XML."""
    covered = {file.with_suffix(".txt") for file in files if file.suffix.lower() == ".ann"}
    for file in files:
        if file.suffix.lower() == ".tsvx":
            covered |= {folder / f"{file.stem}.xml" for folder in file.parents[:2]}
    return [file for file in files if file.with_suffix(file.suffix.lower()) not in covered]


def spellings(file: P, suffix: str) -> list[P]:
    """The file's name with `suffix` in place of its own, in every mix of upper and lower case."""
    letters = (dict.fromkeys((letter, letter.upper())) for letter in suffix)
    return [file.parent / (file.stem + "".join(spelling)) for spelling in product(*letters)]


def beside(file: Path, suffix: str) -> Path | None:
    """The file of the same name with `suffix`, in any case, if there is one."""
    return next(filter(Path.is_file, spellings(file, suffix)), None)


def ids(files: list[Path], folder: Path) -> Iterator[tuple[Path, str]]:
    """Each file with its stem or, where stems repeat, its path in the folder without the suffix."""
    stems = Counter(file.stem for file in files)
    for file in files:
        long = file.relative_to(folder).with_suffix("").as_posix()
        yield file, file.stem if stems[file.stem] == 1 else long
