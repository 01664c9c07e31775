"""`priortrack track`."""

import logging
from pathlib import Path
from typing import Any

import click

from priortrack.cli.targets import make_targets, target_options


@click.command()
@target_options
@click.option("--out", required=True, type=Path, metavar="FILE.csv", help="Where the rows go.")
@click.option(
    "--video", type=Path, metavar="FILE.mp4", help="Also write the frames with their boxes."
)
@click.option("--corners", is_flag=True, help="Add the turned box's four corners to each row.")
def track(source: Path, out: Path, video: Path | None, corners: bool, **choices: Any) -> None:
    """Track through a video, a folder of frames or a sequence folder.

    Repeat --box for more targets.

    \b
    Example:
      priortrack track clip.mp4 --box 120,80,40,60 --out track.csv --video track.mp4
    """
    from priortrack.tracking import track_to_files

    targets, _ = make_targets(source, **choices)
    n_frames = track_to_files(source, targets, out, video, corners)
    logging.getLogger(__name__).info("wrote %d frames to %s", n_frames, out)
