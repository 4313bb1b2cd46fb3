"""A run as one file: a zip of JSON and Parquet. An exported session adds one more entry."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from subevent_core import limits
from subevent_core.analysis.run import CATEGORIES, MAX_PAIRS, MEASURES, About, Run
from subevent_core.document import Document
from subevent_core.errors import InputError, LensError
from subevent_core.formats.store.database import newer

FORMAT = 1
MAX_UNPACKED_BYTES = 2**30
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, pa.ArrowException, msgspec.MsgspecError, OSError, EOFError),
    *(LookupError, ValueError, TypeError, RuntimeError),
)


class _Version(msgspec.Struct):
    format: int


def pack(run: Run) -> bytes:
    """The same run gives the same bytes."""
    entries = {
        "version.json": msgspec.json.encode(_Version(FORMAT)),
        "about.json": msgspec.json.encode(run.about),
        "documents.json": msgspec.json.encode(run.documents),
        "pairs.parquet": run.pairs.to_parquet(index=False),
        "mentions.parquet": run.mentions.to_parquet(index=False),
    }
    return extended(b"", entries)


def extended(content: bytes, entries: Mapping[str, bytes]) -> bytes:
    """An archive with more entries."""
    with zipfile.ZipFile(buffer := io.BytesIO(content), "a") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


@contextmanager
def opened(content: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    """An archive of a known version. Whatever goes wrong in reading it becomes one message."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            limits.check(name, size, MAX_UNPACKED_BYTES, "bytes when unpacked")
            version = msgspec.json.decode(archive.read("version.json"), type=_Version).format
            if version > FORMAT:
                raise newer(name, version, FORMAT)
            yield archive
    except LensError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is not a saved analysis. It was left as it is. "
            "Export or evaluate it again."
        ) from error


def unpack(archive: zipfile.ZipFile) -> Run:
    """The run in an `opened` archive."""
    about = msgspec.json.decode(archive.read("about.json"), type=About)
    documents = msgspec.json.decode(archive.read("documents.json"), type=tuple[Document, ...])
    pairs, mentions = (
        pd.read_parquet(io.BytesIO(archive.read(f"{name}.parquet")))
        for name in ("pairs", "mentions")
    )
    limits.check(about.gold, len(pairs), MAX_PAIRS, "pairs")
    mentions = mentions[["id", "text", "context", "offset", "start", "in_gold"]]
    run = Run(about, pairs.astype(dict.fromkeys(CATEGORIES, "category")), mentions, documents)
    if not _consistent(run):
        raise ValueError("The tables do not fit each other.")
    return run


def _consistent(run: Run) -> bool:
    scheme, groups = run.scheme, len(run.about.groups)
    sizes = {"group": groups} | dict.fromkeys(("a", "b"), len(run.mentions))
    labelled = (c for c in ("gold", "predicted", "published_predicted") if c in run.pairs)
    sizes |= dict.fromkeys(("gold", "predicted", *labelled), len(scheme.labels))
    numbers = ["weight", "rows", *MEASURES, *(f"p{n}" for n in range(len(scheme.labels)))]
    named = {*scheme.scored, scheme.none, *(scheme.directed or ()), scheme.same or scheme.none}
    return (
        named <= set(scheme.labels)
        and len(run.documents) == len(run.about.corpora) in (0, groups)
        and all(np.issubdtype(run[column].dtype, np.number) for column in numbers)
        and all(
            run[column].dtype.kind == "i" and run[column].min() >= 0 and run[column].max() < size
            for column, size in sizes.items()
        )
    )
