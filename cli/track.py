"""`priortrack track`."""

import logging
from pathlib import Path
from typing import Any

import click

from priortrack.cli.loading import collector_paused
from priortrack.cli.targets import make_targets, source_options, tracker_options
from priortrack.errors import InputError
from priortrack.track_formats import FORMATS


@click.command()
@source_options
@tracker_options
@click.option("--out", required=True, type=Path, metavar="FILE.csv", help="Where the track goes.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="For got10k, --out is a folder.  [default: csv for .csv, coco for .json]",
)
@click.option(
    "--video", type=Path, metavar="FILE.mp4", help="Also write the frames with their boxes."
)
@click.option("--start", default=0, metavar="N", help="The first frame to track, counted from 0.")
@click.option("--end", type=int, metavar="N", help="The last frame to track.")
@click.option(
    "--box-frame",
    type=int,
    metavar="N",
    help="The frame that the boxes are in. Earlier ones are tracked backward.  [default: --start]",
)
@click.option("--corners", is_flag=True, help="Add the turned box's four corners to the CSV.")
@click.option("--times", is_flag=True, help="Add each frame's time in seconds to the CSV.")
def track(
    source: str,
    out: Path,
    format_name: str | None,
    video: Path | None,
    start: int,
    end: int | None,
    box_frame: int | None,
    corners: bool,
    times: bool,
    **choices: Any,
) -> None:
    """Track through a video, a folder of frames, a sequence folder, a stream or camera:N.

    Repeat --box for more targets.

    \b
    Examples:
      priortrack track clip.mp4 --box 120,80,40,60 --out a.csv --video a.mp4
      priortrack track clip.mp4 --box 120,80,40,60 --box-frame 300 --out a.json
    """
    with collector_paused():
        from priortrack.tracking import Span, track_to_files

        span = Span(start, end, box_frame)
        if span.boxed and not choices["boxes"]:
            raise InputError(f"give the target's place in frame {span.boxed}: --box X,Y,W,H")
        targets, _ = make_targets(source, **choices)  # which imports the tracker and Numba
    n_frames, paths = track_to_files(
        source,
        targets,
        out,
        video,
        span=span,
        format_name=format_name,
        corners=corners,
        times=times,
    )
    logging.getLogger(__name__).info("wrote %d frames to %s", n_frames, ", ".join(map(str, paths)))
