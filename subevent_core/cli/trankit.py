"""`subevent trankit`."""

from functools import partial
from pathlib import Path

import click

from subevent_core.syntax.trankit import files


@click.group("trankit")
def command() -> None:
    """Set up Trankit, the parser behind --parser trankit."""


@command.command()
@click.argument("languages", nargs=-1, metavar="[LANGUAGE]...")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, path_type=Path),
    help="An archive or folder with one language's model, in place of the download.",
)
@click.option("--force", is_flag=True, help="Install again what is already there.")
def setup(languages: tuple[str, ...], source: Path | None, force: bool) -> None:
    """Install Trankit and its models for these languages.

    A LANGUAGE is a code such as nl; the default is en. Trankit's packages are kept apart from
    this program's. It is safe to interrupt this command and to run it again.
    """
    from subevent_core.syntax.trankit import setup as trankit_setup

    chosen = languages or (() if source else ("en",))
    trankit_setup.setup(chosen, source=source, force=force, say=partial(click.echo, err=True))
    click.echo(f"Trankit is ready for {', '.join(files.languages())}. Use --parser trankit.")


@command.command()
def status() -> None:
    """Show whether Trankit is installed, and for which languages."""
    ready = files.languages()
    if files.packages().is_dir():
        click.echo(f"Trankit {files.VERSION} is installed in {files.root()}")
    else:
        click.echo(f"Trankit is not installed. Run `{files.SETUP} {' '.join(ready) or 'en'}`.")
    click.echo(f"Languages set up: {' '.join(ready) or 'none'}")
    click.echo(f"Others: {' '.join(code for code in files.NAMES if code not in ready)}")
