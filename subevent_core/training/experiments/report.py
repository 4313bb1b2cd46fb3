"""How every experiment ends: its result is saved, and printed as a table."""

import sys
from collections.abc import Iterable
from pathlib import Path

from subevent_core import processes
from subevent_core.training.experiments import results


def publish(
    rows: Iterable[results.Row],
    *,
    id: str,
    title: str,
    method: str,
    recipe: str,
    device: object,
    x_label: str = "",
    folder: str = "",
) -> None:
    """Save the result of the recipe with this name, in `folder` or among the user's results."""
    if processes.rank():
        return
    result = results.Result(
        id=id,
        title=title,
        method=" ".join(method.split()),
        command=f"subevent train {recipe}",
        hardware=results.hardware(device),
        rows=tuple(rows),
        x_label=x_label,
    )
    path = results.save(result, Path(folder) if folder else None)
    print(results.markdown(result), end="\n\n")
    print(f"Wrote {path}", file=sys.stderr)
