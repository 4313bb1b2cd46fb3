"""Bytes to text, and the place of an error in a file."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

import chardet

from subevent_core import limits
from subevent_core.errors import InputError

#: What ends a line in a line-based format. Unlike `str.splitlines`, it leaves U+2028 in the text.
LINE_END = re.compile(r"\r\n|\r|\n")
#: Unicode, and the code pages in which Excel and Notepad save Western, Turkish, Arabic, Central
#: European, Cyrillic and Greek text.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-32 cp1252 cp1254 cp1256 cp1250 cp1251 cp1253".split()
#: What Western and Turkish code pages make of UTF-8's accents and quotation marks.
_GARBLED = re.compile("Ã[\xa0-\xbc]|â€[œ™“”]")
_UNREADABLE = re.compile("[\x00\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")
_SAMPLE = 2**18


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any input error that is raised inside."""
    try:
        yield
    except InputError as error:
        joint = ", " if re.match(r"(line|row|document) \d", str(error)) else ": "
        raise InputError(f"{place}{joint}{' '.join(str(error).splitlines())}") from None
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}. Check the path and its rights.") from None
    except UnicodeError:
        raise InputError(f"{place}: this is binary or cut short. Give a UTF-8 text.") from None


def reader(stream: IO[bytes]) -> IO[str]:
    """The text of a stream in one of JSON's encodings. Pass what is read from it to `checked`."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")


def legacy(stream: IO[bytes]) -> Callable[[str], str]:
    """For the lines that `reader` gives of `stream`: reads one again if it is in a code page.

    Which page it is, is told from the first of the file's lines that are not UTF-8.
    """

    @cache
    def page() -> str:
        place, sample = stream.tell(), b""
        stream.seek(0)
        while len(sample) < _SAMPLE and (line := stream.readline(_SAMPLE)):
            sample += line if _in_code_page(line.decode(errors="surrogateescape")) else b""
        stream.seek(place)
        return _detected(sample)

    def again(text: str) -> str:
        if not _in_code_page(text):
            return text
        return text.encode(errors="surrogateescape").decode(page(), "surrogateescape")

    return again


def _in_code_page(text: str) -> bool:
    """Whether it has bytes that are not UTF-8, and no accent that is."""
    return not text.isascii() and not _DECODED.search(text)


def _detected(data: bytes) -> str:
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    return (found["encoding"] or "utf-8").lower()


def checked(text: str) -> str:
    """`text`, unless some of its bytes were not text."""
    if found := _UNREADABLE.search(text):
        if "\x00" in text:
            raise InputError("this is a binary file, not text. Export its text as UTF-8.")
        before = text[max(0, found.start() - 20) : found.start()]
        raise InputError(
            f"the byte 0x{ord(found[0]) & 0xFF:X} after {before!r} is not UTF-8: the file is cut "
            "short, or in a code page such as Windows-1252. Save it as UTF-8."
        )
    return text


def decode(data: bytes) -> str:
    """The text of a whole file, with its own line ends and without a byte-order mark."""
    name = _detected(data)
    text = checked(data.decode("utf-8-sig" if name == "utf-8" else name, "surrogateescape"))
    if not name.startswith("utf") and (garbled := _GARBLED.search(text)):
        line = text.count("\n", 0, garbled.start()) + 1
        raise InputError(
            f"line {line}: this line is UTF-8, and another is not. Save all of the file as UTF-8."
        )
    return text


def check_size(name: str, size: int) -> None:
    """Refuse a file that is too large to hold in memory."""
    limits.check(name, size, limits.MAX_FILE_BYTES, "bytes")


def content(path: Path | str) -> bytes:
    """The bytes of a file that is within the size limit."""
    with located(str(path)):
        size = Path(path).stat().st_size
    check_size(str(path), size)
    with located(str(path)):
        return Path(path).read_bytes()
