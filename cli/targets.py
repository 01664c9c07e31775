"""The options with which `track` and `explain` name a source, a box and a tracker."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from priortrack.cli import options

if TYPE_CHECKING:
    from priortrack.prior import Prior
    from priortrack.trackers.base import Tracker

target_options = options.together(
    click.argument("source", type=Path),
    click.option(
        "--box",
        "boxes",
        multiple=True,
        metavar="X,Y,W,H",
        help="The target in the first frame, in pixels from the top left. "
        "A sequence folder's first true box is the default.",
    ),
    click.option("--tracker", default="tvp", show_default=True, help="tvp, siftt, psp, ..."),
    click.option(
        "--seed", default=0, show_default=True, help="The same seed gives the same track."
    ),
    options.settings,
    options.prior,
    options.store,
)


def make_targets(
    source: Path,
    boxes: tuple[str, ...],
    tracker: str,
    seed: int,
    settings: dict[str, str],
    prior: str | None,
    store: str | None,
) -> tuple[list[tuple["Tracker", Any]], "Prior | None"]:
    """A tracker and a first box for each target, and the prior that they use."""
    from priortrack.annotations import split_fields
    from priortrack.errors import InputError
    from priortrack.otb import first_boxes
    from priortrack.storage.priors import choose_prior
    from priortrack.trackers.registry import TrackerSpec

    spec = TrackerSpec.of(tracker, settings)
    if prior and not spec.uses_prior:
        raise InputError(f"{spec.name} uses no prior: leave out --prior")
    chosen = choose_prior(prior, store) if spec.uses_prior else None
    starts = [split_fields(box.strip("()[] ")) for box in boxes] or first_boxes(source)
    return [(spec.create(seed, chosen), box) for box in starts], chosen
