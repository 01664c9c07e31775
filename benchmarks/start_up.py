"""The command's start against `import cv2`, the first compilation, and ten targets against one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import show, timed
from long_videos import AS_A_USER, PRIORTRACK, rows_so_far, seconds, track_line, write_loop


def seconds_to_start(video: Path, box: tuple[int, ...]) -> float:
    """Until the row of the first frame after the boxed one is written."""
    video.with_name("track.partial.csv").unlink(missing_ok=True)
    start = time.perf_counter()
    with subprocess.Popen(track_line(video, box), env=AS_A_USER, stderr=subprocess.DEVNULL) as run:
        while rows_so_far(video) < 2 and run.poll() is None:
            time.sleep(0.002)
        run.kill()
        return time.perf_counter() - start


with tempfile.TemporaryDirectory() as scratch:
    box = write_loop(video := Path(scratch) / "loop.mp4", 854, 480)
    uncompiled = {"env": AS_A_USER | {"NUMBA_CACHE_DIR": scratch}, "capture_output": True}
    first, _ = timed(subprocess.run, track_line(video, box), check=True, **uncompiled)
    one, floor = (
        seconds(track_line(video, box), 3),
        seconds([sys.executable, "-c", "import cv2"], 7),
    )
    ten = seconds(track_line(video, box, *["--box", ",".join(map(str, box))] * 9), 2)
    comparisons = {
        "--help, against import cv2": (seconds([PRIORTRACK, "--help"], 7), floor),
        "the first tracked frame, against import cv2": (
            min(seconds_to_start(video, box) for _ in range(7)),
            floor,
        ),
        "the first track after install, against a later one": (first, one),
        "ten targets in 150 frames, against one": (ten, one),
    }
show([{"what": k, "s": a, "against, s": b, "ratio": a / b} for k, (a, b) in comparisons.items()])
