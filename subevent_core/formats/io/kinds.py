"""Which format a file is in, from its name and its first bytes."""

import io
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from subevent_core.errors import InputError
from subevent_core.formats.io import encoding

#: How many bytes `of` needs.
HEAD = 65_536
WORKBOOKS = (".xlsx", ".xlsm")
BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".csv", ".tsv", *WORKBOOKS), "table"),
    **dict.fromkeys((".conllu", ".conll"), "conllu"),
    **dict.fromkeys((".txt", ".text", ".md", ""), "text"),
    ".tsvx": "tsvx",
    ".xml": "xml",
    ".ann": "brat",
    ".graphml": "graphml",
}
_BY_CONTENT = {
    "json": re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'),
    "conllu": re.compile(r"\s*(?:#[^\r\n]*[\r\n]+)*1(?:-\d+)?(?:\t[^\t\r\n]+){9}(?:[\r\n]|$)"),
    "tsvx": re.compile(r"Text\t[^\r\n]*[\r\n]+Event\t"),
    "xml": re.compile(r"\s*(?:<\?xml|<ArticleInfo|<Document doc_)"),
}
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an old Word or Excel file",
    b"{\\rtf": "an RTF file",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}


def refuse_binary(head: bytes, name: str) -> None:
    """Refuse a file that starts or is named like one that holds no plain text."""
    what = next((what for start, what in _SIGNATURES.items() if head.startswith(start)), None)
    if not what and Path(name).suffix.lower() in (".pdf", ".doc", ".docx", ".odt", ".xls", ".ods"):
        what = f"a {Path(name).suffix} file"
    if not what and b"\x00" in head and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        what = "a binary file with NUL bytes (or UTF-16 without a byte-order mark)"
    if what:
        raise InputError(f"this is {what}, not text. Export it as UTF-8 text, CSV or xlsx.")


def of(head: bytes, name: str) -> str:
    """One of the values of `BY_SUFFIX`. Content decides where the name says text or nothing."""
    suffix = Path(name).suffix.lower()
    if suffix not in WORKBOOKS:
        refuse_binary(head, name)
    if (kind := BY_SUFFIX.get(suffix, "text")) != "text":
        return kind
    start = encoding.reader(io.BytesIO(head)).read(HEAD // 8)
    return next((kind for kind, shape in _BY_CONTENT.items() if shape.match(start)), "text")
