"""Results on standard output."""

import json
from typing import Any

import click


def print_json(result: dict[str, Any]) -> None:
    # Strict parsers refuse NaN and Infinity, so those become null.
    strict = json.loads(json.dumps(result), parse_constant=lambda _: None)
    click.echo(json.dumps(strict, indent=2))


def print_table(rows: list[dict[str, Any]]) -> None:
    from tabulate import tabulate

    text_columns = (
        [n for n, value in enumerate(rows[0].values()) if isinstance(value, str)] if rows else []
    )
    click.echo(tabulate(rows, "keys", floatfmt=".3f", intfmt=",", disable_numparse=text_columns))


def print_stages(stages: dict[str, Any]) -> None:
    click.echo(f"stages: {stages['computed']} computed, {stages['reused']} reused")
