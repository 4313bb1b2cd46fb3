"""`subevent train`."""

import click

from subevent_core.cli.common import options


@click.command("train")
@click.argument("recipe")
@click.argument("settings", nargs=-1, metavar="[KEY=VALUE]...")
@options.overwrite
def command(recipe: str, settings: tuple[str, ...], overwrite: bool) -> None:
    """Train a model or run an experiment from a recipe.

    RECIPE is the name of a shipped recipe or a TOML file. To learn from your own files:

    subevent train subevents train=DIR dev=DIR output=DIR
    """
    from subevent_core import processes
    from subevent_core.training.tasks import train

    trained = train(recipe, settings, overwrite=overwrite)
    if not processes.rank():
        click.echo(f"Wrote {trained.output} (dev {trained.measure} {trained.score:.1f})")
