"""The `subevent` command. Command modules import heavy libraries only when they run."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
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
    "collection",
    "trankit",
)


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        if args is None:  # The process is ours.
            # Loading PyTorch and a vocabulary makes millions of objects that all stay. Searching
            # them for garbage, as they come and again at the end, takes seconds.
            gc.set_threshold(200_000)
            atexit.register(gc.freeze)
        return super().main(args, *more, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return resolve_name(f"{__name__}.{name}:command") if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # Windows would take the ANSI code page.
        try:
            return super().invoke(ctx)
        except LensError as error:
            message = str(error)
        except OSError as error:
            if isinstance(error, BrokenPipeError) or not error.strerror:
                raise
            place = f"{error.filename}: " if error.filename else ""
            message = f"{place}{error.strerror}. Check the rights and the free space on the disk."
        click.echo(message, err=True)
        try:
            sys.stdout.flush()
        except OSError:  # Left open, it would fail once more as Python ends.
            with suppress(OSError):
                sys.stdout.close()
        raise click.exceptions.Exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="subevent-lens")
def main() -> None:
    """See how the events in a text nest inside each other, and why a model thinks so."""
