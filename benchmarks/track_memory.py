"""The peak memory of `priortrack track` over 2,000 frames and over 20,000, on Linux."""

import sys
import tempfile
from pathlib import Path

from common import show
from long_videos import AS_A_USER, LOOP, repeat, track_line, write_loop

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from helpers import peak_megabytes


def megabytes(video: Path, box: tuple[int, ...], n_frames: int) -> float:
    """Half is tracked backward and half forward, and the overlay is written."""
    middle = n_frames // 2 // LOOP * LOOP
    flags = "--box-frame", middle, "--end", n_frames - 1, "--video", video.with_name("boxes.mp4")
    return peak_megabytes(*track_line(video, box, *flags), env=AS_A_USER)


with tempfile.TemporaryDirectory() as scratch:
    box = write_loop(loop := Path(scratch) / "loop.mp4", 240, 160)
    megabytes(loop, box, 150)  # It may have to compile.
    short, long = (megabytes(repeat(loop, n), box, n) for n in (2_000, 20_000))
show([{"2,000 frames, MB": short, "20,000 frames, MB": long, "ratio": long / short}])
