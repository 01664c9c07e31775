"""`priortrack track` on 1080p H.264 as a whole command, against a plain script with CSRT."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import show, timed
from long_videos import AS_A_USER, repeat, rows_so_far, track_line, write_loop

N_FRAMES = 300
PLAIN_SCRIPT = """
import sys, cv2
capture, tracker = cv2.VideoCapture(sys.argv[1]), cv2.TrackerCSRT.create()
tracker.init(capture.read()[1], [int(value) for value in sys.argv[2:]])
while (read := capture.read())[0]:
    print(*tracker.update(read[1])[1], sep=",")
"""


def seconds(line: list[str], repeats: int) -> float:
    options = {"env": AS_A_USER, "capture_output": True, "check": True}
    return timed(subprocess.run, line, repeats=repeats, **options)[0]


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
    box = write_loop(loop := Path(scratch) / "loop.mp4", 1920, 1080)
    video = repeat(loop, N_FRAMES)
    seconds(track_line(video, box), 1)  # It may have to compile.
    comparisons = {
        f"{N_FRAMES} frames, against VideoCapture and CSRT": (
            seconds(track_line(video, box), 2),
            seconds([sys.executable, "-c", PLAIN_SCRIPT, str(video), *map(str, box)], 1),
        ),
        "the first tracked frame, against import cv2": (
            min(seconds_to_start(video, box) for _ in range(5)),
            seconds([sys.executable, "-c", "import cv2"], 5),
        ),
    }
show(
    [
        {"what": what, "ours, s": ours, "peer, s": peer, "ours / peer": ours / peer}
        for what, (ours, peer) in comparisons.items()
    ]
)
