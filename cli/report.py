"""`priortrack report`."""

import click

report = click.Command("report", hidden=True)
