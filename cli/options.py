"""Options that several commands share."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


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


def assignments(flag: str, name: str, metavar: str, help: str) -> Decorator:  # noqa: A002
    return click.option(
        flag, name, multiple=True, metavar=metavar, callback=_assignments, help=help
    )


class _TrackerOption(click.Option):
    """Its help names the trackers, whose registry loads only if the help is shown."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from priortrack.trackers import registry

        self.help = (
            f"{', '.join(registry.BUILT_IN)} or module:Class{'; may be repeated' * self.multiple}."
            f"  [default: {registry.DEFAULT_TRACKER}]"
        )
        return super().get_help_record(ctx)


def tracker(multiple: bool = False) -> Decorator:
    return click.option("--tracker", cls=_TrackerOption, multiple=multiple, metavar="NAME")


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


classes = click.option(
    "--classes", metavar="MAP", help="Choose and merge classes: `paper`, or a TOML file."
)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(
        lambda inner, add: add(inner), decorators[::-1], command
    )


def _tls(flag: str, key: str, purpose: str) -> Decorator:
    """A flag for one of Dask's own settings, which flows and child processes then find set."""

    def configure(_: click.Context, __: click.Parameter, path: str | None) -> None:
        if path:
            os.environ[f"DASK_DISTRIBUTED__COMM__TLS__{key}"] = path

    file = click.Path(exists=True, dir_okay=False, resolve_path=True)
    return click.option(flag, type=file, expose_value=False, callback=configure, help=purpose)


where = together(
    store,
    workers,
    click.option(
        "--scheduler", metavar="ADDRESS", help="Join this Dask cluster, tcp:// or tls://."
    ),
    _tls("--tls-ca-file", "CA_FILE", "For tls://, the authority's certificate."),
    _tls("--tls-cert", "CLIENT__CERT", "For tls://, this client's certificate."),
    _tls("--tls-key", "CLIENT__KEY", "For tls://, this client's key."),
)
flow = together(where, as_json)
figure = click.option(
    "--out", required=True, type=Path, metavar="FILE", help="A .png, .pdf or .svg file."
)
