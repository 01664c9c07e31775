"""`priortrack evaluate`, `sweep` and `score`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from priortrack import tables
from priortrack.cli import options, output

_sequences = click.option("--sequences", metavar="NAME,...", help="Only these sequences.")
_protocol = click.option("--protocol", metavar="ope|tre|sre", help="[default: ope, one pass]")
_experiment = options.together(
    options.tracker(multiple=True),
    options.settings,
    options.prior,
    click.option(
        "--seeds", metavar="N,...", help="The seeds to run, as 0,1,2 or 0-4.  [default: 0]"
    ),
    _protocol,
    _sequences,
    click.option(
        "--results",
        metavar="DIR",
        help="Also write each run's boxes as the dataset's toolkit reads them.",
    ),
    click.option("--report", metavar="FILE.html", help="Write the report here, not in the store."),
    click.option("--dry-run", is_flag=True, help="Say what is cached and what would run."),
    options.flow,
)


@click.command()
@click.argument("dataset")
@_experiment
def evaluate(as_json: bool, **parameters: Any) -> None:
    """Run and score trackers on a folder of sequences.

    \b
    Example:
      priortrack evaluate OTB100 --tracker tvp --tracker csrt --seeds 0-4
    """
    from priortrack import flows

    _conduct(flows.evaluate, parameters, as_json, _print_scores)


@click.command()
@click.argument("dataset", required=False)
@options.assignments("--grid", "grid", "KEY=A,B,...", "A setting's values; may be repeated.")
@click.option("--config", metavar="FILE.toml", help="The same from a file; flags are laid over it.")
@click.option("--images", multiple=True, metavar="DIR", help="Learn priors from these photos.")
@options.classes
@click.option(
    "--choose-on",
    metavar="half|NAME,...",
    help="Rank on these sequences, and report on the rest.",
)
@_experiment
def sweep(as_json: bool, **parameters: Any) -> None:
    """Evaluate every point of a grid of settings, and rank them.

    \b
    Example:
      priortrack sweep OTB100 --grid lambda1=0.1,0.15 --grid r=0.5,0.8 --choose-on half
    """
    from priortrack import flows

    _conduct(flows.sweep, parameters, as_json, _print_ranking)


@click.command()
@click.argument("dataset", type=Path)
@click.argument("results", nargs=-1, required=True, type=Path)
@options.together(_protocol, _sequences, options.as_json)
def score(
    dataset: Path,
    results: tuple[Path, ...],
    protocol: str | None,
    sequences: str | None,
    as_json: bool,
) -> None:
    """Score result files from any tracker: a folder of SEQUENCE.txt for each, or one CSV.

    \b
    Example:
      priortrack score OTB100 results/ECO results/BACF
    """
    from priortrack.datasets import read_dataset
    from priortrack.datasets.sequences import scene_name
    from priortrack.result_files import score_files
    from priortrack.tasks.lists import names_in

    chosen = read_dataset(dataset, names_in(sequences))
    names = list(map(scene_name, results))
    names = names if len(set(names)) == len(names) else list(map(str, results))
    protocol = (protocol or "ope").lower()
    trackers = {
        name: score_files(chosen, path, protocol) for name, path in zip(names, results, strict=True)
    }
    (output.print_json if as_json else _print_scores)({"protocol": protocol, "trackers": trackers})


def _conduct(
    flow: Callable[..., dict[str, Any]],
    parameters: dict[str, Any],
    as_json: bool,
    print_figures: Callable[[dict[str, Any]], None],
) -> None:
    from priortrack.errors import InputError
    from priortrack.flows import IncompleteError

    given = {
        name: list(v) if isinstance(v, tuple) else v
        for name, v in parameters.items()
        if v not in (None, ())
    }
    try:
        result = flow(**given)
    except IncompleteError as error:
        result = error.result
    if as_json:
        output.print_json(result)
    elif "plan" in result:
        output.print_table([{"stage": kind, **counts} for kind, counts in result["plan"].items()])
        click.echo(f"\n{result['frames_to_track']:,} frames to track")
    else:
        print_figures(result)
        click.echo(f"\n{result['protocol'].upper()}, seeds {', '.join(map(str, result['seeds']))}")
        output.print_stages(result["stages"])
        if result["report"]:
            click.echo(f"report: {result['report']}")
    if result["failures"]:
        output.print_failures(result["failures"])
        incomplete = IncompleteError(result)
        is_bad_input = all(failure["bad_input"] for failure in result["failures"])
        raise InputError(str(incomplete)) if is_bad_input else incomplete


def _print_scores(result: dict[str, Any]) -> None:
    if not result["trackers"]:
        click.echo("the true boxes are withheld: send the results to the benchmark's server")
        return
    output.print_table(tables.sequence_table(result["trackers"]))
    click.echo()
    output.print_table(tables.score_table(result["trackers"]))
    if n_unlabelled := max(row["n_unlabelled"] or 0 for row in result["trackers"].values()):
        click.echo(f"{n_unlabelled:,} frames have no true box and are left out")


def _print_ranking(result: dict[str, Any]) -> None:
    output.print_table(tables.ranking_table(result["ranking"]))
    if result["chosen_on"]:
        click.echo(
            f"\nranked on {', '.join(result['chosen_on'])}; the other figures are of the rest"
        )
    else:
        click.echo(
            "\nthe winner was picked on these same sequences: --choose-on gives a fair score"
        )
