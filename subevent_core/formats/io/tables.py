"""Tables as spreadsheets save them, and CSV that is safe to open in one."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from subevent_core import limits
from subevent_core.errors import InputError
from subevent_core.formats.annotation.labels import letters
from subevent_core.formats.io import encoding, kinds

#: How far down the header may stand, below titles and blank rows.
HEADER_WITHIN = 30
MAX_CELLS = 10_000_000
#: Chat programs put a table between two lines that start with this.
FENCE = "```"
_RULE = re.compile(r"\s*(?::?-{3,}:?|:-+:?|-+:)?\s*")
_SWALLOWED = re.compile(r"[\r\n][^\t\r\n]+\t")
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
csv.field_size_limit(limits.MAX_FILE_BYTES)

_Grid = Iterator[list[str]]


class NoHeaderError(InputError):
    """A table lacks the required columns. It may be a table of another kind."""


@dataclass(frozen=True, slots=True)
class Row:
    """A table's row. `row[column]` is the cell without outer spaces, or "" if there is none.

    Attributes:
        place: The file and the row's number as a spreadsheet shows it, for messages.
        cells: As saved, under lower-case column names with underscores for spaces.
    """

    place: str
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").strip()

    def required(self, column: str) -> str:
        """The cell, which must not be empty."""
        if not self[column]:
            raise InputError(f"{column} is empty. Fill it in or remove the row.")
        return self[column]

    def probability(self) -> float | None:
        """The cell `probability`: 0.91, 0,91 or 91%."""
        if not (cell := self["probability"]):
            return None
        try:
            value = float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
        except ValueError:
            value = -1
        if not 0 <= value <= 1:
            raise InputError(f"probability {cell[:40]!r} is not from 0 to 1. Correct it.")
        return value


def read(path: Path | str, required: Sequence[str] = (), optional: Sequence[str] = ()) -> list[Row]:
    """The rows of a CSV, TSV or xlsx file. See `read_bytes`."""
    return read_bytes(encoding.content(path), str(path), required, optional)


def read_bytes(
    data: bytes, name: str, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> list[Row]:
    """The rows below the header, less blank ones.

    Args:
        required: The header is the first row with these columns, under any delimiter and in any
            sheet. With none, it is the first of the widest rows.
        optional: More columns to know in any spelling, such as "Context A" or "contextA".
    """
    encoding.check_size(name, len(data))
    known = {letters(column): column for column in (*required, *optional)}
    with encoding.located(name):
        workbook = Path(name).suffix.lower() in kinds.WORKBOOKS
        found = [
            table
            for grid in (_sheets(data) if workbook else _delimited(data, name))
            if (table := _table(grid, required, known))
        ]
        if workbook and required and len(found) > 1:
            raise InputError(f"{len(found)} sheets hold such a table. Save one in a file alone.")
        if found:
            return list(_rows(name, max(found, key=lambda table: table.fit)))
    wanted = f" with {', '.join(required)}" if required else ""
    raise NoHeaderError(f"{name}: there is no header row{wanted}. Name the columns so.")


def write(
    rows: Iterable[Mapping[str, object]], columns: Sequence[str], *, header: bool = True
) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    output = io.StringIO()
    plain, quoting = csv.writer(output), csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    lines = ([row.get(column) for column in columns] for row in rows)
    for line in chain([columns] * header, lines):
        # Unquoted, a leading space is lost, and a spreadsheet may start a new cell at ; or a tab.
        risky = any(isinstance(cell, str) and re.search(r"^ |[;\t]", cell) for cell in line)
        (quoting if risky else plain).writerow(map(_guarded, line))
    return output.getvalue()


def to_bytes(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> bytes:
    """`write` for a download, with the byte-order mark by which Excel knows UTF-8."""
    return write(rows, columns).encode("utf-8-sig", "replace")


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _delimited(data: bytes, name: str) -> list[_Grid]:
    kinds.refuse_binary(data, name)
    text = encoding.decode(data)
    delimiters = "\t,;|" if name.lower().endswith(".tsv") else ",;\t|"
    # Only a file named .tsv may have one column and yet be read without quoting.
    usable = (each for each in delimiters if each in text or each == delimiters[0])
    return [_split(text, delimiter) for delimiter in usable]


def _split(text: str, delimiter: str) -> _Grid:
    def rows(quoting: Literal[0, 3]) -> _Grid:
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))
        return _Cells(
            csv.reader(
                lines, delimiter=delimiter, skipinitialspace=True, strict=True, quoting=quoting
            )
        )

    literal = delimiter == "\t" and '"' in text and _unquoted(text, rows(csv.QUOTE_MINIMAL))
    return rows(csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL)


def _unquoted(text: str, quoted: _Grid) -> bool:
    """Whether quotation marks are just text in a file with tabs, as all but spreadsheets write it.

    So they are if each line is a row, and to read them as quoting fails or swallows rows.
    """
    tabs = ["\t" in line for line in encoding.LINE_END.split(text) if line.strip()]
    if True in tabs and not all(tabs[tabs.index(True) :]):
        return False
    return any(cell == _Cells.BROKEN or _SWALLOWED.search(cell) for row in quoted for cell in row)


class _Cells(Iterator[list[str]]):
    """Rows in which bad quoting is one cell, so that it matters only below the right header."""

    BROKEN = "\x00"

    def __init__(self, reader: _Grid) -> None:
        self._reader = reader

    def __next__(self) -> list[str]:
        try:
            return [_unguarded(cell) for cell in next(self._reader)]
        except csv.Error:
            return [self.BROKEN]


def _sheets(data: bytes) -> list[_Grid]:
    import openpyxl  # Takes a third of a second.
    from openpyxl.utils.escape import unescape

    try:
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        encoding.check_size("unpacked", size)
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(io.BytesIO(data), True, data_only=True).worksheets
            grids: list[list[list[str]]] = [[] for _ in sheets]
            cells = 0
            for sheet, grid in zip(sheets, grids, strict=True):
                sheet.reset_dimensions()  # Some programs state them wrongly.
                for row in sheet.values:
                    limits.check("the workbook", cells := cells + len(row) + 1, MAX_CELLS, "cells")
                    grid.append(["" if cell is None else unescape(str(cell)) for cell in row])
            return [iter(grid) for grid in grids]
    except InputError:
        raise
    except Exception:  # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl.
        raise InputError("this is not a readable workbook. Save it again as xlsx.") from None


@dataclass(frozen=True)
class _Table:
    """One way to read a file. `fit` counts the first rows that are as wide as the header."""

    header: int
    columns: list[str]
    below: _Grid
    fit: int
    fenced: bool


def _table(grid: _Grid, required: Sequence[str], known: Mapping[str, str]) -> _Table | None:
    top = list(islice(grid, HEADER_WITHIN))
    names = [[_column(cell, known) for cell in row] for row in top]
    fitting = [i for i, row in enumerate(names) if any(row) and set(required) <= set(row)]
    if not fitting:
        return None
    index = fitting[0] if required else max(fitting, key=lambda i: sum(map(bool, names[i])))
    fit = sum(len(row) == len(top[index]) > 1 for row in top[index:])
    fenced = sum(map(_is_fence, top[:index])) % 2 == 1
    return _Table(index + 1, names[index], chain(top[index + 1 :], grid), fit, fenced)


def _is_fence(cells: list[str]) -> bool:
    return (
        bool(cells) and cells[0].startswith(FENCE) and "\n" not in cells[0] and not any(cells[1:])
    )


def _column(cell: str, known: Mapping[str, str]) -> str:
    return known.get(letters(cell)) or "_".join(cell.lower().replace("-", " ").split())


def _rows(name: str, table: _Table) -> Iterator[Row]:
    header, columns = table.header, table.columns
    named = [column for column in columns if column]
    if len(set(named)) < len(named):
        twice = next(column for column in named if named.count(column) > 1)
        raise InputError(f"row {header}: two columns are named {twice[:40]!r}. Rename one.")
    inside = True
    for number, cells in enumerate(table.below, header + 1):
        if table.fenced and _is_fence(cells):
            inside = not inside
            continue
        if not inside or (len(cells) > 1 and all(map(_RULE.fullmatch, cells))):
            continue
        if cells == [_Cells.BROKEN]:
            raise InputError(
                f"row {number}: a quotation mark is out of place. Put the whole cell in "
                "quotation marks and double those inside it."
            )
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise InputError(
                f"row {number}: {len(cells)} cells under {len(columns)} columns. "
                "Put cells that hold the delimiter in quotation marks."
            )
        row = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
        repeated = len(row) > 1 and all(letters(cell) == letters(c) for c, cell in row.items())
        if any(cell.strip() for cell in row.values()) and not repeated:
            yield Row(f"{name}, row {number}", row)
