"""Corpora by name, such as `hieve:test`, `msubevent:da:dev` or `ud:Dutch-Alpino:test`."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats import meantime, read

SPLITS = ("train", "dev", "test")


def load(source: str) -> Iterator[Document]:
    """The documents of a file, a folder or a named corpus: `NAME[:PART][:SPLIT]`."""
    name, *rest = source.split(":")
    if name not in _LOADERS or Path(source).exists():
        yield from read(source)
        return
    splits = [rest.pop()] if rest and rest[-1] in SPLITS else SPLITS
    found = False
    for split in splits:
        for document in _LOADERS[name](":".join(rest), split):
            found = True
            yield document
    if not found:
        raise InputError(f"{source}: no such part of {name}. See `subevent data list`.")


def _folder(name: str) -> Path:
    if not (folder := paths.corpora() / name).is_dir():
        raise InputError(f"{name} is not in {paths.corpora()}. Run `subevent data get {name}`.")
    return folder


def _hieve(part: str, split: str) -> Iterable[Document]:
    folder = _folder("hieve") / "processed"
    if part == "sorted":
        start, end = {"train": (0, 60), "dev": (60, 80), "test": (80, 100)}[split]
        files = sorted(folder.glob("*.tsvx"))[start:end]
    else:
        ids = json.loads((paths.ASSETS / "hieve_split.json").read_bytes())[split]
        files = [folder / f"article-{id}.tsvx" for id in ids if part in ("", "paper")]
    return (replace(document, language="en") for file in files for document in read(file))


def _msubevent(part: str, split: str) -> Iterable[Document]:
    for language in ("en", "da", "es", "tr", "ur"):
        if part in ("", language):
            for document in read(_folder("msubevent") / language / split):
                topic = document.id.partition("-")[0]
                yield replace(document, language=language, topic=topic, protocol="msubevent")


def _meantime(part: str, split: str) -> Iterable[Document]:
    file = _folder("meantime") / f"{'val' if split == 'dev' else split}.conll"
    return (d for d in meantime.parse(file.read_text("utf-8")) if part in ("", d.language))


def _ud(part: str, split: str) -> Iterable[Document]:
    """Without a train file, `train` is nine tenths of the dev file and `dev` the last tenth."""
    for folder in sorted(_folder("ud").glob("UD_*")):
        if part not in ("", folder.name.removeprefix("UD_")):
            continue
        borrowed = split != "test" and not any(folder.glob("*-train.conllu"))
        for file in folder.glob(f"*-{'dev' if borrowed else split}.conllu"):
            for document in read(file):
                count = len(document.sentences())
                cut = count * 9 // 10
                if borrowed:
                    document = document.excerpt(*((0, cut) if split == "train" else (cut, count)))
                yield replace(document, language=file.name.partition("_")[0])


def _articles(part: str, split: str) -> Iterable[Document]:
    file = paths.PROJECT / "train" / "articles" / f"{split}.jsonl"
    return (d for d in read(file) if part in ("", d.language)) if split != "test" else ()


def _demo(part: str, split: str) -> Iterable[Document]:
    file = paths.ASSETS / "demo.jsonl"
    return (d for d in read(file) if part in ("", d.language)) if split == "test" else ()


_LOADERS: dict[str, Callable[[str, str], Iterable[Document]]] = {
    "hieve": _hieve,
    "msubevent": _msubevent,
    "meantime": _meantime,
    "ud": _ud,
    "articles": _articles,
    "demo": _demo,
}
