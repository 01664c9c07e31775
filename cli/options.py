"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _assignments(
    _: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in given:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise click.BadParameter(f"write {option.metavar}, not {assignment!r}")
        if values.setdefault(name.replace("-", "_"), value) != value:
            raise click.BadParameter(f"{name} is given twice: keep one")
    return values


def assignments(flag: str, name: str, metavar: str, help: str) -> Callable[[_Command], _Command]:  # noqa: A002
    return click.option(
        flag, name, multiple=True, metavar=metavar, callback=_assignments, help=help
    )


settings = assignments("--set", "settings", "KEY=VALUE", "A tracker setting; may be repeated.")
prior = click.option(
    "--prior",
    metavar="NAME|FILE",
    help="A stored prior or a prior file.  [default: the packaged one]",
)
store = click.option(
    "--store",
    metavar="DIR|URL",
    help="A folder or s3:// URL.  [default: PRIORTRACK_STORE, or your data folder]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
workers = click.option(
    "--workers", type=int, help="Workers in the local cluster.  [default: one for each core]"
)


def flow(command: _Command) -> _Command:
    """Where a flow keeps its results and does its work."""
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Join this Dask cluster.")
    return store(scheduler(workers(as_json(command))))
