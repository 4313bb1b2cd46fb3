"""Send a command's whole result to standard output or to a file."""

from pathlib import Path

import click

from subevent_core import paths
from subevent_core.errors import InputError


def write(content: bytes, output: Path | None) -> None:
    """Print `content`, or put it in place of the file `output`."""
    if output is None or output == Path("-"):
        click.echo(content, nl=False)
        return
    try:
        with paths.replacing(output) as temporary:
            temporary.write_bytes(content)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}. Choose another --output.") from error
