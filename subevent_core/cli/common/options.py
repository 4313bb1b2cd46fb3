"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from subevent_core.document import PROTOCOLS
from subevent_core.nn.models import DEFAULT, PARSERS

Command = TypeVar("Command", bound=Callable[..., None])

model = click.option("--model", default=DEFAULT, show_default=True, help="A name or a folder.")
parser = click.option(
    "--parser",
    type=click.Choice(PARSERS),
    default=PARSERS[0],
    show_default=True,
    help="The dependency parser.",
)
language = click.option("--language", help="A code such as nl, in place of detection.")
device = click.option(
    "--device", help="cpu, cuda, cuda:N or mps. By default CUDA when there is one."
)
protocol = click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    default=PROTOCOLS[0],
    show_default=True,
    help="Whose operating point to use.",
)
output = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="The file to write. By default standard output.",
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace an output that exists.")


def pipeline(command: Command) -> Command:
    """Add --model, --parser, --language and --device."""
    return model(parser(language(device(command))))
