"""`priortrack cache`."""

from datetime import timedelta

import click

from priortrack.cli import options, output
from priortrack.errors import WorkError

_CENTURY_IN_DAYS = 36_500
_KINDS = ("descriptors", "dictionary", "codes", "prior", "track", "score", "experiment")


@click.group()
def cache() -> None:
    """Look after the store.

    \b
    Example:
      priortrack cache verify
    """


@cache.command("list")
@click.option("--kind", type=click.Choice(_KINDS, case_sensitive=False), help="Only this kind.")
@options.together(options.store, options.as_json)
def list_entries(kind: str | None, store: str | None, as_json: bool) -> None:
    """List the entries. With --json, also all that made each.

    \b
    Example:
      priortrack cache list --kind dictionary
    """
    from priortrack.storage import DamagedEntryError, Store

    rows = []
    for entry in Store.existing(store).survey(kind or ""):
        row: dict[str, object] = {
            "kind": entry.kind,
            "key": entry.key if as_json else entry.key[:12],
        }
        if isinstance(entry, DamagedEntryError):
            rows.append({**row, "damaged": entry.fault})
        else:
            made = {"bytes": entry.n_bytes, **entry.made}
            rows.append({**row, **made, **({"inputs": entry.inputs} if as_json else {})})
    output.print_rows("entries", rows, as_json)


@cache.command()
@options.store
def verify(store: str | None) -> None:
    """Check every entry against its hashes. The status is 1 if any is damaged.

    \b
    Example:
      priortrack cache verify --store s3://lab/priortrack
    """
    from priortrack.storage import DamagedEntryError, Store
    from priortrack.storage.upkeep import broken_names

    opened, n_entries = Store.existing(store), 0
    faults = [f"the prior named {name} is damaged or missing" for name in broken_names(opened)]
    for entry in opened.survey(by_hash=True):
        n_entries += 1
        if isinstance(entry, DamagedEntryError):
            faults.append(str(entry))
    click.echo("\n".join([*faults, f"{n_entries:,} entries checked, {len(faults):,} damaged"]))
    if faults:
        raise WorkError(
            "the store is damaged: run `priortrack cache gc`, then the experiment again"
        )


@cache.command()
@click.option(
    "--older-than",
    type=click.IntRange(0, _CENTURY_IN_DAYS),
    metavar="DAYS",
    help="Also remove sound entries of this age or more.",
)
@click.option(
    "--grace",
    default=24,
    show_default=True,
    type=click.IntRange(0, 24 * _CENTURY_IN_DAYS),
    metavar="HOURS",
    help="Leave unowned files this long, for they may be a running flow's.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@options.store
def gc(older_than: int | None, grace: int, dry_run: bool, store: str | None) -> None:
    """Remove damaged entries and the leftovers of killed runs, but never a named prior.

    \b
    Example:
      priortrack cache gc --older-than 90
    """
    from priortrack.storage import Store
    from priortrack.storage.upkeep import collect_garbage

    age = None if older_than is None else timedelta(days=older_than)
    gone = collect_garbage(Store.existing(store), timedelta(hours=grace), age, dry_run)
    click.echo(
        f"{'would remove' if dry_run else 'removed'} {gone.n_entries:,} entries and "
        f"{gone.n_folders:,} folders of arrays, {gone.n_bytes / 1e6:,.1f} MB"
    )
