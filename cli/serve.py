"""`priortrack serve`."""

import time
from typing import Any

import click

from priortrack.cli import options
from priortrack.errors import WorkError


@click.command()
@click.option("--port", default=4200, show_default=True, type=click.IntRange(0, 65535), metavar="N")
@click.option(
    "--images",
    multiple=True,
    metavar="DIR",
    help="What learn-prior learns from.  [default: the demo's photos]",
)
@options.where
def serve(**parameters: Any) -> None:
    """Start a Prefect server on loopback, and serve learn-prior, evaluate and sweep on it.

    \b
    Example:
      priortrack serve --images Caltech101
    """
    from priortrack.flows.serving import serving

    with serving(**parameters) as (url, children):
        click.echo(
            f"serving learn-prior, evaluate and sweep at {url.removesuffix('/api')}; Ctrl-C stops\n"
            f"  export PREFECT_API_URL={url}\n"
            "  prefect deployment run learn-prior/learn-prior --watch"
        )
        try:
            while all(child.is_running() for child in children):
                time.sleep(0.5)
        except KeyboardInterrupt:  # It is the way to stop, so it is not worded as an error.
            raise click.exceptions.Exit(130) from None
        raise WorkError("the Prefect server or its runner stopped: see its messages above")
