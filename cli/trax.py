"""`priortrack trax`."""

import click

trax = click.Command("trax", hidden=True)
