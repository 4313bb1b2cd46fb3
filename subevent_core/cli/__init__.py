"""The `subevent` command. Command modules import heavy libraries only when they run."""

from pkgutil import resolve_name
from typing import Any

import click

from subevent_core.errors import LensError

#: Each is the object `command` in the module of its name.
COMMANDS = (
    "app",
    "predict",
    "explain",
    "parse",
    "corefer",
    "evaluate",
    "compare",
    "report",
    "train",
    "data",
    "trankit",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return resolve_name(f"{__name__}.{name}:command") if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LensError as error:
            click.echo(error, err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="subevent-lens")
def main() -> None:
    """See how the events in a text nest inside each other, and why a model thinks so."""
