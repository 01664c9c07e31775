"""`priortrack track` on 1080p H.264 as a whole command, against a plain script with CSRT."""

import sys
import tempfile
from pathlib import Path

from common import show
from long_videos import repeat, seconds, track_line, write_loop

N_FRAMES = 300
PLAIN_SCRIPT = """
import sys, cv2
capture, tracker = cv2.VideoCapture(sys.argv[1]), cv2.TrackerCSRT.create()
tracker.init(capture.read()[1], [int(value) for value in sys.argv[2:]])
while (read := capture.read())[0]:
    print(*tracker.update(read[1])[1], sep=",")
"""


with tempfile.TemporaryDirectory() as scratch:
    box = write_loop(loop := Path(scratch) / "loop.mp4", 1920, 1080)
    video = repeat(loop, N_FRAMES)
    ours = seconds(track_line(video, box), 3)
    peer = seconds([sys.executable, "-c", PLAIN_SCRIPT, str(video), *map(str, box)], 1)
show([{"frames": N_FRAMES, "ours, s": ours, "plain script, s": peer, "times as fast": peer / ours}])
