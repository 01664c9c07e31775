"""Each tracker's frame rate against CSRT's, on one thread, on every sequence's first frames."""

from common import DATA, show

# isort: split
import time

import cv2

import priortrack

N_FRAMES = 40
seconds = dict.fromkeys(["csrt", "tvp", "siftt", "psp"], 0.0)
sequences = priortrack.read_dataset(DATA / "sequences")
for number, sequence in enumerate([sequences[0], *sequences]):
    first, *rest = (cv2.imread(str(path)) for path in sequence.frames[:N_FRAMES])
    for name in seconds:
        tracker = priortrack.create_tracker(name)
        start = time.process_time()
        tracker.init(first, sequence.truth[0])
        for frame in rest:
            tracker.update(frame)
        if number:  # The first round loads the kernels.
            seconds[name] += time.process_time() - start
n_frames = N_FRAMES * len(sequences)
show(
    [{"tracker": n, "fps": n_frames / s, "ratio": seconds["csrt"] / s} for n, s in seconds.items()]
)
