"""`subevent app`."""

import runpy
import sys

import click

from subevent_core import paths


@click.command("app")
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default the first free one from 8501."
)
def command(port: int | None) -> None:
    """Open the app in a browser. It listens on localhost only, and its link holds a token."""
    from subevent_core.formats.io import scratch

    scratch.sweep()
    sys.argv = ["streamlit", "run", str(paths.PROJECT / "app.py")]
    if port:
        sys.argv.append(f"--server.port={port}")
    runpy.run_module("streamlit", run_name="__main__")
