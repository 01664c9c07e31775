"""The options with which `track`, `explain` and `ui` name a source, boxes and a tracker."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from priortrack.cli import options
from priortrack.errors import InputError

if TYPE_CHECKING:
    from priortrack.prior import Prior
    from priortrack.trackers.base import Tracker
    from priortrack.trackers.registry import TrackerSpec

setting_options = options.together(
    click.option(
        "--seed", default=0, show_default=True, help="The same seed gives the same track."
    ),
    options.settings,
    options.prior,
    options.store,
)
tracker_options = options.together(options.tracker(), setting_options)
source_options = options.together(
    click.argument("source"),
    click.option(
        "--box",
        "boxes",
        multiple=True,
        metavar="X,Y,W,H",
        help="The target, in pixels from the top left. "
        "The default is the first true box, where the source has ground truth.",
    ),
)


def choose_tracker(
    tracker: str | None, settings: dict[str, str], prior: str | None, store: str | None
) -> tuple["TrackerSpec", "Prior | None"]:
    from priortrack.prior import load_prior
    from priortrack.trackers.registry import DEFAULT_TRACKER, TrackerSpec

    spec = TrackerSpec.of(DEFAULT_TRACKER if tracker is None else tracker, settings)
    if not prior:
        return spec, load_prior() if spec.uses_prior else None
    if not spec.uses_prior:
        raise InputError(f"{spec.name} uses no prior: leave out --prior")
    from priortrack.storage.priors import choose_prior

    return spec, choose_prior(prior, store)


def make_targets(
    source: str, boxes: tuple[str, ...], seed: int, **choices: Any
) -> tuple[list[tuple["Tracker", Any]], "Prior | None"]:
    """A tracker and a first box for each target, and the prior that they use."""
    from priortrack.text_rows import split_fields

    spec, prior = choose_tracker(**choices)
    starts = [split_fields(box.strip("()[] ")) for box in boxes] or _true_boxes(source)
    return [(spec.create(seed, prior), box) for box in starts], prior


def _true_boxes(source: str) -> list[Any]:
    from priortrack.datasets import first_boxes
    from priortrack.sources import SeekableSource, open_source

    if not isinstance(frames := open_source(source), SeekableSource):
        raise InputError(f"give the target's place in {frames.name}: --box X,Y,W,H")
    return first_boxes(Path(source))
