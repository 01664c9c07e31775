"""`priortrack track`."""

import logging
from pathlib import Path

import click

from priortrack.cli import options


@click.command()
@click.argument("source", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--box",
    "boxes",
    multiple=True,
    metavar="X,Y,W,H",
    help="The target in the first frame, in pixels from the top left; repeat for more targets. "
    "A sequence folder's first true box is the default.",
)
@click.option("--out", required=True, type=Path, metavar="FILE.csv", help="Where the rows go.")
@click.option(
    "--video", type=Path, metavar="FILE.mp4", help="Also write the frames with their boxes."
)
@click.option("--tracker", default="tvp", show_default=True, help="Which tracker.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same track.")
@options.settings
@options.prior
@options.store
def track(
    source: Path,
    boxes: tuple[str, ...],
    out: Path,
    video: Path | None,
    tracker: str,
    seed: int,
    settings: dict[str, str],
    prior: str | None,
    store: str | None,
) -> None:
    """Track through a video, a folder of frames or a sequence folder.

    \b
    Example:
      priortrack track clip.mp4 --box 120,80,40,60 --out track.csv --video track.mp4
    """
    from priortrack.annotations import split_fields
    from priortrack.otb import first_boxes
    from priortrack.storage.priors import choose_prior
    from priortrack.trackers.registry import TrackerSpec
    from priortrack.tracking import track_to_files

    spec = TrackerSpec.of(tracker, settings)
    chosen = choose_prior(prior, store)
    starts = [split_fields(box.strip("()[] ")) for box in boxes] or first_boxes(source)
    n_frames = track_to_files(
        source, [(spec.create(seed, chosen), box) for box in starts], out, video
    )
    logging.getLogger(__name__).info("wrote %d frames to %s", n_frames, out)
