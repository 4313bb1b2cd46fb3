"""`python -m subevent_core` is the `subevent` command, as torchrun and Accelerate start it."""

from subevent_core.cli import main

main(prog_name="subevent")
