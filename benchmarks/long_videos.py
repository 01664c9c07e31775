"""Long videos made cheaply: the demo clip, which ends as it begins, encoded once and repeated."""

import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from common import timed

from priortrack import demo

PRIORTRACK = Path(sys.executable).with_name("priortrack")
# With every core, and with compiled bytecode kept.
AS_A_USER = {k: v for k, v in os.environ.items() if not k.endswith(("_NUM_THREADS", "BYTECODE"))}
RATE, LOOP = 30, 150


def write_loop(path: Path, width: int, height: int) -> tuple[int, ...]:
    """H.264 with grain, at 8 Mbit/s for 1080p, and one keyframe. Returns the first box."""
    frames, truth = demo.animate(LOOP)
    grain = np.random.default_rng(0).integers(0, 7, (height + LOOP, width, 3), np.uint8)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast", "sc_threshold": "0"})
        stream.width, stream.height, stream.bit_rate = width, height, 4 * width * height
        stream.thread_type = "AUTO"
        for number, frame in enumerate(frames):
            picture = cv2.add(
                cv2.resize(frame, (width, height)), grain[number * 37 % LOOP :][:height]
            )
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode())
    return tuple(np.rint(truth[0] * ([width / 480, height / 320] * 2)).astype(int).tolist())


def repeat(loop: Path, n_frames: int) -> Path:
    """Whole loops that hold at least `n_frames`."""
    path = loop.with_stem(f"{loop.stem}-{n_frames}")
    with av.open(str(path), "w") as container:
        for first in range(0, n_frames, LOOP):
            with av.open(str(loop)) as part:
                if not first:
                    stream = container.add_stream_from_template(part.streams.video[0])
                for packet in part.demux():
                    if packet.size:
                        shift = int(Fraction(first, RATE) / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = stream
                        container.mux(packet)
    return path


def seconds(line: list, repeats: int) -> float:
    options = {"env": AS_A_USER, "capture_output": True, "check": True}
    return timed(subprocess.run, line, repeats=repeats, **options)[0]


def rows_so_far(video: Path) -> int:
    """Of a `track_line` that is running, or was killed."""
    rows = video.with_name("track.partial.csv")
    return rows.read_text().count("\n") - 1 if rows.exists() else 0


def track_line(video: Path, box: tuple[int, ...], *flags: object) -> list[str]:
    """With any flags that the benchmark itself was given, such as --tracker."""
    line = PRIORTRACK, "track", video, "--box", ",".join(map(str, box)), *flags, *sys.argv[1:]
    return [*map(str, line), "--out", str(video.with_name("track.csv"))]
