"""`priortrack explain`."""

from pathlib import Path
from typing import Any

import click

from priortrack.cli import options, output
from priortrack.cli.targets import make_targets, setting_options, source_options
from priortrack.errors import InputError


@click.command()
@source_options
@click.option("--tracker", default="tvp", show_default=True, metavar="NAME", help="tvp or psp.")
@setting_options
@options.figure
@click.option(
    "--patch",
    type=int,
    metavar="N",
    help="Which SIFT patch, row by row from 0.  [default: the middle]",
)
def explain(source: str, out: Path, patch: int | None, **choices: Any) -> None:
    """Track one target, and draw what the tracker made of it.

    For tvp: a patch's codes over time, and the share of the prior that each class transfers. For
    psp: its models' hybrid maps.

    \b
    Example:
      priortrack explain OTB100/Sylvester --out sylvester.png
    """
    from priortrack import explaining
    from priortrack.figures import explanations, figure_file
    from priortrack.sources import open_source
    from priortrack.trackers.psp import PspTracker
    from priortrack.trackers.tvp import TvpTracker

    ((tracker, box), *others), prior = make_targets(source, **choices)
    if others:
        raise InputError("explain draws one target: give a single --box")
    with figure_file(out) as figure:
        if isinstance(tracker, PspTracker):
            explanations.draw_maps(
                figure, explaining.record_maps(open_source(source), tracker, box)
            )
        elif isinstance(tracker, TvpTracker) and prior:
            transfer = explaining.record_transfer(open_source(source), tracker, box, prior, patch)
            explanations.draw_transfer(figure, transfer, prior)
            shares = zip(prior.classes, transfer.patch_shares, transfer.target_shares, strict=True)
            output.print_table(
                [{"class": c, "the patch": p, "the whole target": t} for c, p, t in shares]
            )
        else:
            raise InputError("explain has figures for tvp and psp: give one as --tracker")
