"""`priortrack ui`."""

import click

ui = click.Command("ui", hidden=True)
