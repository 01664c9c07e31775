"""Results on standard output."""

import json
from typing import Any

import click

from priortrack.tables import filled_columns


def print_json(result: dict[str, Any]) -> None:
    # Strict parsers refuse NaN and Infinity, so those become null.
    strict = json.loads(json.dumps(result), parse_constant=lambda _: None)
    click.echo(json.dumps(strict, indent=2))


def print_table(rows: list[dict[str, Any]]) -> None:
    """Columns with nothing in them are left out."""
    from tabulate import tabulate

    names = filled_columns(rows)
    text = [n for n, name in enumerate(names) if any(isinstance(r.get(name), str) for r in rows)]
    cells = [[row.get(name) for name in names] for row in rows]
    click.echo(
        tabulate(cells, names, floatfmt=".3f", intfmt=",", missingval="-", disable_numparse=text)
    )


def print_rows(name: str, rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json({name: rows})
    elif rows:
        print_table(rows)
    else:
        click.echo(f"no {name}")


def print_failures(failures: list[dict[str, Any]]) -> None:
    """On standard error, each fault once."""
    faults = {(f["sequence"], f["error"]): f["tracker"] for f in reversed(failures)}
    for (sequence, error), tracker in reversed(faults.items()):
        click.echo(f"{sequence} failed{f' under {tracker}' if tracker else ''}: {error}", err=True)


def print_stages(stages: dict[str, Any]) -> None:
    click.echo(f"stages: {stages['computed']} computed, {stages['reused']} reused")
