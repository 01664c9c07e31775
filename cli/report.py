"""`priortrack report`."""

import click

from priortrack.cli import options, output


@click.command()
@click.argument("experiment", required=False)
@click.option("--out", metavar="FILE.html", help="[default: report-EXPERIMENT.html]")
@click.option(
    "--export",
    metavar="DIR",
    help="Also write the figures as PDF and SVG, and the tables as CSV and LaTeX.",
)
@click.option("--list", "lists", is_flag=True, help="Only list the store's experiments.")
@options.together(options.store, options.as_json)
def report(
    experiment: str | None,
    out: str | None,
    export: str | None,
    lists: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """Write an evaluation or a sweep in the store as one HTML file. Nothing is run again.

    EXPERIMENT is a name from --list, or its start. The default is the one that was run last.

    \b
    Example:
      priortrack report --out report.html --export paper
    """
    if lists:
        if experiment or out or export:
            raise click.UsageError("--list writes no report: give it only --store and --json")
        _list_experiments(store, as_json)
        return
    from priortrack import flows

    written = flows.report(experiment, out=out, export=export, store=store)
    if as_json:
        output.print_json(written)
    else:
        click.echo(f"wrote {' and '.join(filter(None, [written['report'], written['export']]))}")


def _list_experiments(store: str | None, as_json: bool) -> None:
    from priortrack.report.record import short
    from priortrack.storage import Store
    from priortrack.storage.experiments import list_experiments

    rows = [
        {
            "experiment": short(entry.key),
            "time": entry.made["time"],
            **{name: entry.info[name] for name in ("flow", "dataset")},
            "trackers": entry.info["trackers"] if as_json else ", ".join(entry.info["trackers"]),
            **{name: entry.info[name] for name in ("n_points", "n_sequences", "best_auc")},
        }
        for entry in list_experiments(Store.existing(store))
    ]
    output.print_rows("experiments", rows, as_json)
