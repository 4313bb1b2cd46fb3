"""The corpus `texts`: published articles without labels, put together from their sources' files."""

import csv
import json
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from defusedxml import ElementTree

from subevent_core.formats.corpora.minimal import FOLDER

Record = dict[str, str]
_NTREX = {
    "en": "src.eng",
    "nl": "ref.nld",
    "da": "ref.dan",
    "es": "ref.spa",
    "tr": "ref.tur",
    "ur": "ref.urd",
}
_YEARS = (2019, 2020)
_WIKIPEDIAS = ("en", "nl")
#: Where the sources' own files lie in the corpus's folder, until `build` has read them.
RAW = "raw"


def ntrex_paths() -> dict[str, str]:
    """The files of NTREX that are needed, each with its path in the corpus's folder."""
    lines = {f"NTREX-128/newstest2019-{name}.txt": f"{RAW}/{c}.txt" for c, name in _NTREX.items()}
    return {"DOCUMENT_IDS.tsv": f"{RAW}/ids.tsv", **lines}


def wikinews_paths() -> dict[str, str]:
    """The same for Wikinews."""
    return {f"data/wikinews_{year}.csv": f"{RAW}/{year}.csv" for year in _YEARS}


def wikipedia_paths() -> dict[str, str]:
    """The same for the Wikipedia articles, of which each is a file."""
    ids = (id for language in _WIKIPEDIAS for id in _ids(f"wikipedia-{language}"))
    return {f"data/data-unique-ids-final/unstructured/{id}.naf": f"{RAW}/{id}.naf" for id in ids}


def build(folder: Path) -> None:
    """Write a JSON Lines file for each part, in place of the files under `RAW`."""
    raw = folder / RAW
    parts = {f"ntrex-{language}": _ntrex(raw, language) for language in _NTREX}
    parts["wikinews-en"] = _wikinews(raw)
    parts |= {f"wikipedia-{language}": _wikipedia(raw, language) for language in _WIKIPEDIAS}
    for name, records in parts.items():
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        (folder / f"{name}.jsonl").write_bytes("".join(lines).encode())
    shutil.rmtree(raw)


@cache
def _ids(source: str) -> tuple[str, ...]:
    splits = json.loads((FOLDER / "texts.json").read_bytes())[source]
    return tuple(id for ids in splits.values() for id in ids)


def _ntrex(raw: Path, language: str) -> Iterator[Record]:
    """An article is its headline, a line end, and its other sentences with spaces between."""
    owners = (raw / "ids.tsv").read_text("utf-8-sig").split()
    lines = (raw / f"{language}.txt").read_text("utf-8-sig").split("\n")
    articles: dict[str, list[str]] = {}
    for id, line in zip(owners, lines, strict=False):
        if id in _ids("ntrex"):
            articles.setdefault(id, []).append(line.strip())
    for id, (headline, *sentences) in articles.items():
        yield {"id": id, "language": language, "text": f"{headline}\n{' '.join(sentences)}".strip()}


def _wikinews(raw: Path) -> Iterator[Record]:
    """An article is its title, a line end and its text."""
    wanted = set(_ids("wikinews-en"))
    for year in _YEARS:
        with (raw / f"{year}.csv").open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                if row["url"] in wanted:
                    wanted.remove(row["url"])
                    text = f"{row['title']}\n{row['text']}".strip()
                    yield {"id": row["url"], "language": "en", "text": text}


def _wikipedia(raw: Path, language: str) -> Iterator[Record]:
    """An article is the element `raw` of a NAF file. Its address leads to its authors."""
    for id in _ids(f"wikipedia-{language}"):
        root = ElementTree.parse(raw / f"{id}.naf").getroot()
        [public], [text] = root.findall("nafHeader/public"), root.findall("raw")
        yield {"id": id, "language": language, "url": public.get("uri"), "text": text.text.strip()}
