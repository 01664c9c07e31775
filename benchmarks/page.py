"""`priortrack ui` on ten minutes of 1080p: what a seek costs, and how fast it tracks when watched.

A seek is the whole request, JPEG and all. Its floor is PyAV alone, with the same threads, from
the keyframe to the frame's pixels. Both rates leave out starting up.
"""

import json
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from common import show, timed
from long_videos import AS_A_USER, RATE, repeat, rows_so_far, track_line, write_loop

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from helpers import chromium, page_server, running, wait_until

N_FRAMES, N_SEEKS, SECONDS = 18_000, 20, 8
UNDER_WAY = 50  # frames


def ask(address: str, body: object = None) -> bytes:
    data, headers = body and json.dumps(body).encode(), {"Content-Type": "application/json"}
    with urllib.request.urlopen(urllib.request.Request(address, data, headers)) as response:
        return response.read()


def decode_from_keyframe(container: av.container.InputContainer, number: int) -> np.ndarray:
    stream = container.streams.video[0]
    stamp = int(Fraction(number, RATE) / stream.time_base)
    container.seek(stamp, stream=stream)
    return next(f for f in container.decode(stream) if f.pts == stamp).to_ndarray(format="bgr24")


def rate(n_done: Callable[[], int]) -> float:
    wait_until(lambda: n_done() > UNDER_WAY)
    first, start = n_done(), time.perf_counter()
    time.sleep(SECONDS)
    return (n_done() - first) / (time.perf_counter() - start)


with tempfile.TemporaryDirectory() as scratch:
    box = write_loop(loop := Path(scratch) / "loop.mp4", 1920, 1080)
    video = repeat(loop, N_FRAMES)
    with running(*track_line(video, box), env=AS_A_USER):
        command_rate = rate(lambda: rows_so_far(video))

    with page_server(video, Path(scratch) / "work", *sys.argv[1:], env=AS_A_USER) as (_, address):
        ours, floor = [], []
        with av.open(str(video)) as container:
            container.streams.video[0].thread_type = "AUTO"
            for number in np.random.default_rng(0).integers(N_FRAMES, size=N_SEEKS).tolist():
                ours.append(timed(ask, f"{address}api/frames/{number}")[0])
                floor.append(timed(decode_from_keyframe, container, number)[0])
        ask(f"{address}api/targets/new/0", box)
        with chromium() as browser:
            page = browser.new_page()
            page.goto(address)
            page.click("#track")
            page_rate = rate(lambda: N_FRAMES - json.loads(ask(f"{address}api/state"))["n_due"])
            assert int(page.get_attribute("#picture", "data-frame")) > UNDER_WAY

comparisons = {
    "mean seek, ms, against decoding from the keyframe": (
        1e3 * np.mean(ours),
        1e3 * np.mean(floor),
    ),
    "frames tracked a second, against `track`": (page_rate, command_rate),
}
show([{"what": what, "page": a, "peer": b, "ratio": a / b} for what, (a, b) in comparisons.items()])
