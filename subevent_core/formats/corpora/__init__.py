"""Corpora by name, such as `hieve:test`, `msubevent:da:dev` or `ud:Dutch-Alpino:test`."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from subevent_core import paths
from subevent_core.document import LANGUAGES, NOREL, Document
from subevent_core.errors import InputError
from subevent_core.formats import conllu
from subevent_core.formats.annotation import closure
from subevent_core.formats.corpora import ecbplus, meantime, minimal, real
from subevent_core.formats.files import read
from subevent_core.formats.io import encoding
from subevent_core.formats.store import collections

SPLITS = ("train", "dev", "test")
BUNDLED = {
    "demo": "Original articles in six languages, model-labelled, and never used in training.",
    "examples": "The app's example texts, without labels.",
    "articles": "Original model-labelled articles that the shipped models are trained on.",
    "real": "Model-made labels on real text. Needs texts; train also meantime, ecbplus, msubevent.",
    "minimal": "Model-labelled minimal pairs for training. Needs what real:train needs.",
    "behaviour": "Model-labelled minimal pairs for dev and test, never used in training.",
}
_PARTS = {
    "hieve": ("paper", "sorted"),
    "msubevent": ("en", "da", "es", "tr", "ur"),
    "meantime": ("nl", "en", "es", "it"),
    "texts": (
        *(f"ntrex-{language}" for language in LANGUAGES),
        *("wikinews-en", "wikipedia-en", "wikipedia-nl"),
    ),
    **dict.fromkeys(("demo", "real", "minimal", "behaviour"), tuple(LANGUAGES)),
}


def load(source: str | Path) -> Iterator[Document]:
    """The documents of a file, a folder or a named corpus: `NAME[:PART][:SPLIT]`."""
    if not is_named(source):
        check(source)
        yield from read(source)
        return
    if collections.Collection.of_source(str(source)):
        yield from collections.load(str(source))
        return
    name, part, splits = _named(str(source))
    found = False
    for split in splits:
        for document in _LOADERS[name](part, split):
            found = True
            yield document
    if not found:
        raise InputError(f"{source}: no such part of {name}. See `subevent data list`.")


def minimal_pairs(source: str) -> list[minimal.MinimalPair]:
    """The pairs of `minimal` or `behaviour`, named as for `load`. Other sources have none."""
    name, part, splits = _named(source)
    if not is_named(source) or name not in ("minimal", "behaviour"):
        return []
    return [pair for split in splits for pair in _pairs(name, part, split)]


def is_named(source: str | Path) -> bool:
    """Whether `source` names a corpus. A file or folder of that name comes first."""
    known = str(source).partition(":")[0] in (*_LOADERS, collections.CORPUS)
    return known and not Path(source).exists()


def check(source: str | Path) -> None:
    """Refuse a source that is neither a path nor a corpus on this machine."""
    if is_named(source):
        if (name := str(source).partition(":")[0]) not in (*BUNDLED, collections.CORPUS):
            _folder(name)
    elif not source or not os.path.exists(source):  # noqa: PTH110 - Path fails on too long a name.
        raise InputError(
            f"{source}: there is no such file, folder or corpus. Check the path, or see "
            "`subevent data list`."
        )


def installed(name: str) -> bool:
    """Whether a corpus is bundled or has been downloaded."""
    return name in BUNDLED or (paths.corpora() / name).is_dir()


def parts(name: str) -> tuple[str, ...]:
    """What may stand between a corpus's name and its split."""
    if name == "ud":
        folders = sorted((paths.corpora() / name).glob("UD_*"))
        return tuple(folder.name.removeprefix("UD_") for folder in folders)
    return _PARTS.get(name, ())


def available() -> list[str]:
    """Sources with subevent annotation that `load` can read on this machine, the demo first."""
    sources = ["demo", "behaviour:test", "behaviour:dev"]
    sources += ["real:test", "real:dev"] if installed("texts") else []
    splits = SPLITS[::-1]
    sources += [
        f"{name}:{split}" for name in ("hieve", "ic") if installed(name) for split in splits
    ]
    if installed("msubevent"):
        sources += [f"msubevent:{part}:{split}" for part in parts("msubevent") for split in splits]
    return sources + collections.sources()


def _named(source: str) -> tuple[str, str, Sequence[str]]:
    """The corpus, the part and the splits that `source` names."""
    name, *rest = source.split(":")
    splits = [rest.pop()] if rest and rest[-1] in SPLITS else SPLITS
    return name, ":".join(rest), splits


def _folder(name: str) -> Path:
    if not (folder := paths.corpora() / name).is_dir():
        fix = (
            f"Put your .tsvx files in {folder}"
            if name == "ic"
            else f"Run `subevent data get {name}`"
        )
        raise InputError(f"{name} is not in {paths.corpora()}. {fix}.")
    return folder


def _hieve(part: str, split: str) -> Iterable[Document]:
    folder = _folder("hieve") / "processed"
    if part == "sorted":
        files = _sorted_split(folder, split)
    else:
        ids = json.loads((paths.ASSETS / "hieve_split.json").read_bytes())[split]
        files = [folder / f"article-{id}.tsvx" for id in ids if part in ("", "paper")]
    return (replace(document, language="en") for file in files for document in read(file))


def _ic(part: str, split: str) -> Iterable[Document]:
    """The user's own licensed copy, closed under coreference and transitivity."""
    for file in () if part else _sorted_split(_folder("ic"), split):
        for document in read(file):
            links = [relation for relation in document.relations if relation.label != NOREL]
            yield closure.closed(replace(document, language="en", relations=tuple(links)))


def _sorted_split(folder: Path, split: str) -> list[Path]:
    """60%, 20% and 20% of the files, by sorted name."""
    files = sorted(folder.glob("*.tsvx"))
    start, end = {"train": (0, 3), "dev": (3, 4), "test": (4, 5)}[split]
    return files[len(files) * start // 5 : len(files) * end // 5]


def _msubevent(part: str, split: str) -> Iterable[Document]:
    for language in parts("msubevent"):
        if part in ("", language):
            for document in read(_folder("msubevent") / language / split):
                topic = document.id.partition("-")[0]
                yield replace(document, language=language, topic=topic, protocol="msubevent")


def _meantime(part: str, split: str) -> Iterable[Document]:
    file = _folder("meantime") / f"{'val' if split == 'dev' else split}.conll"
    data = encoding.content(file)
    with encoding.located(str(file)):
        return [d for d in meantime.parse(encoding.decode(data)) if part in ("", d.language)]


def _ecbplus(part: str, split: str) -> Iterable[Document]:
    return ecbplus.load(_folder("ecbplus"), split) if part in ("", "en") else ()


def _ud(part: str, split: str) -> Iterable[Document]:
    """One document a file. Without a train file, `train` is nine tenths of dev, `dev` the rest."""
    for folder in sorted(_folder("ud").glob("UD_*")):
        if part not in ("", folder.name.removeprefix("UD_")):
            continue
        borrowed = split != "test" and not any(folder.glob("*-train.conllu"))
        for file in folder.glob(f"*-{'dev' if borrowed else split}.conllu"):
            data = encoding.content(file)
            with encoding.located(str(file)):
                sentences = conllu.sentences(encoding.decode(data))
                document = conllu.document(file.stem, sentences, treebank=True)
            count = len(document.sentences())
            cut = count * 9 // 10
            if borrowed:
                document = document.excerpt(*((0, cut) if split == "train" else (cut, count)))
            yield replace(document, language=file.name.partition("_")[0])


def _articles(part: str, split: str) -> Iterable[Document]:
    file = paths.PROJECT / "train" / "articles" / f"{split}.jsonl"
    return (d for d in read(file) if part in ("", d.language)) if split != "test" else ()


def _texts(part: str, split: str) -> Iterable[Document]:
    """Articles without labels. A story lies in one split, with all its translations."""
    ids = json.loads((minimal.FOLDER / "texts.json").read_bytes())
    for name in parts("texts"):
        if part in ("", name):
            own = set(ids[name if name in ids else "ntrex"][split])
            yield from (d for d in read(_folder("texts") / f"{name}.jsonl") if d.id in own)


def _pairs(name: str, part: str, split: str) -> Iterator[minimal.MinimalPair]:
    yield from minimal.written(name, part, split)
    if (name, split) == ("minimal", "train"):
        yield from real.edits(part, split, load)


def _versions(name: str, part: str, split: str) -> Iterable[Document]:
    return (document for pair in _pairs(name, part, split) for document in pair.versions)


def _asset(name: str, part: str, split: str) -> Iterable[Document]:
    file = paths.ASSETS / f"{name}.jsonl"
    return (d for d in read(file) if part in ("", d.language)) if split == "test" else ()


_LOADERS: dict[str, Callable[[str, str], Iterable[Document]]] = {
    "hieve": _hieve,
    "ic": _ic,
    "msubevent": _msubevent,
    "meantime": _meantime,
    "ecbplus": _ecbplus,
    "ud": _ud,
    "texts": _texts,
    "articles": _articles,
    "real": partial(real.documents, load=load),
    "minimal": partial(_versions, "minimal"),
    "behaviour": partial(_versions, "behaviour"),
    "demo": partial(_asset, "demo"),
    "examples": partial(_asset, "examples"),
}
