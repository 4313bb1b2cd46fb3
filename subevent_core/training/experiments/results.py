"""Results of experiments: what runs write, and what the Experiments page and the docs show."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated

import msgspec

from subevent_core import paths
from subevent_core.errors import InputError

FORMAT = 1
_COLUMNS = 6
SHIPPED = paths.ASSETS / "results"


class Row(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One system, or one point of a sweep.

    Attributes:
        name: In a sweep, rows with the same name make one line.
        values: For each metric, one value for each seed. Empty for a system that was never run.
        x: The value of the swept setting.
        paper: The paper's figure for each metric that it reports.
    """

    name: str
    values: dict[str, tuple[float, ...]] = {}
    x: float | None = None
    paper: dict[str, float] = {}


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """A table or a sweep. Scores run from 0 to 100, the paper's too.

    Attributes:
        id: The stem of its file.
        method: Plain text: the data, the settings, and how far the paper's figures compare.
        command: What reproduces it.
        x_label: The swept setting. Empty for a table.
        row_label: What the rows are. Only models have seeds.
    """

    format: int = FORMAT
    id: Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]{0,99}\Z")]
    title: str
    method: str
    command: str
    hardware: str
    rows: Annotated[tuple[Row, ...], msgspec.Meta(min_length=1)]
    x_label: str = ""
    row_label: str = "Model"

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics, in the order of first use."""
        return list(dict.fromkeys(name for row in self.rows for name in (*row.values, *row.paper)))


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds. `margin` is half its 95% t-interval, and None with one seed."""

    mean: float
    margin: float | None

    def __str__(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.margin is None else f" ± {self.margin:.1f}")


def estimate(values: Sequence[float]) -> Estimate:
    """The mean of one or more values, with its interval."""
    if len(values) == 1:
        return Estimate(values[0], None)
    from scipy.special import stdtrit  # Slow to import, and most callers only save or list.

    margin = stdtrit(len(values) - 1, 0.975) * stdev(values) / sqrt(len(values))
    return Estimate(fmean(values), float(margin))


def hardware(device: object = "cpu") -> str:
    """This machine in a few words, for `Result.hardware`."""
    threads = os.environ.get("OMP_NUM_THREADS") or os.cpu_count()
    return f"{device}, {platform.machine()}, {threads} thread{'s' * (str(threads) != '1')}"


def save(result: Result, folder: Path | None = None) -> Path:
    """Write `result` into `folder`, by default among the user's results, and return its file."""
    content = msgspec.json.encode(result)
    _decode(content, result.id)
    path = (folder or paths.home() / "results") / f"{result.id}.json"
    if path.exists():
        load(path)  # A newer or damaged file is refused, not replaced.
    with paths.replacing(path) as temporary:
        temporary.write_bytes(msgspec.json.format(content, indent=1) + b"\n")
    return path


def load(path: Path) -> Result:
    """Read a file that `save` wrote."""
    try:
        return _decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error


def files() -> list[Path]:
    """The shipped result files, then the user's own."""
    return [
        p for folder in (SHIPPED, paths.home() / "results") for p in sorted(folder.glob("*.json"))
    ]


def table(result: Result) -> list[dict[str, str]]:
    """The cells of each row, by column heading."""
    metrics = result.metrics
    reported = {name for row in result.rows for name in row.paper}
    lines = []
    for row in result.rows:
        line = {result.row_label: row.name}
        if result.x_label:
            line[result.x_label] = "" if row.x is None else f"{row.x:g}"
        for name in metrics:
            missing = "not run" if name in row.paper else ""
            line[name] = str(estimate(found)) if (found := row.values.get(name)) else missing
            if name in reported:
                line[f"{name}, paper"] = f"{row.paper[name]:g}" if name in row.paper else ""
        if result.row_label == "Model":
            line["Seeds"] = str(max(map(len, row.values.values()), default=0))
        lines.append(line)
    return lines


def heading(result: Result, column: str) -> str:
    """A column of `table` for readers without the method at hand: whose figures, and how scored."""
    metric = column.removesuffix(", paper")
    if metric not in result.metrics or not any(row.paper for row in result.rows):
        return spelled_out(column)
    return f"{'Ours' if column in result.metrics else 'Paper'}: {spelled_out(metric)}"


def spelled_out(metric: str) -> str:
    """A metric's name, in which "published" is a way of scoring and not the paper's figure."""
    return f"{metric} protocol" if metric.endswith(", published") else metric


def markdown(result: Result) -> str:
    """The result in Markdown: each mean, with its 95% interval where seeds differ.

    A wide result becomes several tables. The number of seeds is shown only where rows differ in it.
    """
    lines = table(result)
    name, *columns = lines[0]
    if "Seeds" in columns and len({line["Seeds"] for line in lines} - {"0"}) < 2:
        columns.remove("Seeds")
    starts = range(0, max(len(columns), 1), _COLUMNS)
    parts = ([name, *columns[start : start + _COLUMNS]] for start in starts)
    return "\n\n".join(
        markdown_table([{spelled_out(c): line[c] for c in part} for line in lines])
        for part in parts
    )


def markdown_table(lines: Sequence[dict[str, str]]) -> str:
    """Rows of cells by heading as Markdown, with every column but the first set right."""
    rule = ["---", *["--:"] * (len(lines[0]) - 1)]
    cells = [list(lines[0]), rule, *(list(line.values()) for line in lines)]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.replace("|", r"\|").split()) for cell in row) + " |"
        for row in cells
    )


class _Version(msgspec.Struct):
    format: int


def _decode(content: bytes, name: str) -> Result:
    try:
        if (found := msgspec.json.decode(content, type=_Version).format) != FORMAT:
            raise InputError(
                f"{name}: result format {found}, but this release reads format {FORMAT}. "
                "Upgrade Subevent Lens."
            )
        return msgspec.json.decode(content, type=Result)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            f"{name}: not a valid result ({error}). Remove it and run the experiment again."
        ) from error
