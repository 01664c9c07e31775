"""`priortrack trax`."""

from typing import Any

import click

from priortrack.cli.targets import choose_tracker, tracker_options


@click.command()
@tracker_options
def trax(seed: int, **choices: Any) -> None:
    """Be a tracker for the VOT toolkit, which runs this command and speaks TraX to it.

    \b
    Example, in the workspace's trackers.ini:
      [priortrack]
      protocol = trax
      command = priortrack trax --seed 0
    """
    from priortrack.adapters.trax import serve

    spec, prior = choose_tracker(**choices)
    spec.create(seed, prior)  # A mistake shows now, and not in the middle of the protocol.
    serve(lambda: spec.create(seed, prior), f"priortrack-{spec.name}")
