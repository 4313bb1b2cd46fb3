"""How every experiment ends: its result is saved, and printed as a table."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from subevent_core import processes
from subevent_core.training.experiments import results

Figures = dict[str, float]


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


def coreference_tables(
    *, recipe: str, setting: str, device: object
) -> Callable[[str, str, str, dict[str, Figures]], None]:
    """A function that publishes one run's figures by row. Each method starts with `setting`."""

    def save(id: str, title: str, method: str, rows: dict[str, Figures]) -> None:
        publish(
            (
                results.Row(name=name, values={k: (v,) for k, v in own.items()})
                for name, own in rows.items()
            ),
            id=f"coreference-{id}",
            title=f"Dutch coreference: {title}",
            method=f"{setting} {method}",
            recipe=recipe,
            device=device,
        )

    return save
