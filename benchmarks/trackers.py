"""Each tracker's frame rate against CSRT's on the same decoded frames, on one thread.

`fused` and CSRT take every frame. The others, whose rate hardly varies, take the first 40 of each.
"""

from common import DATA, show, timed_track

import priortrack

N_FIRST = 40
rows, early = [], dict.fromkeys(["csrt", "tvp", "siftt", "psp"], 0.0)
for number, sequence in enumerate(priortrack.read_dataset(DATA / "sequences")):
    frames, box = list(sequence.footage.images()), sequence.truth[0]
    if not number:
        for name in (*early, "fused"):  # Loads the kernels.
            timed_track(name, frames[:N_FIRST], box)
    ours, theirs = (timed_track(name, frames, box)[0] for name in ("fused", "csrt"))
    rows.append((sequence.name, len(frames), ours.sum(), theirs.sum()))
    for name in early:
        times = theirs if name == "csrt" else timed_track(name, frames[:N_FIRST], box)[0]
        early[name] += times[:N_FIRST].sum()

show([{"tracker": name, "ratio to CSRT": early["csrt"] / time} for name, time in early.items()][1:])
rows.append(("all", *map(sum, list(zip(*rows, strict=True))[1:])))
show(
    [
        {"sequence": name, "fused, fps": n / ours, "CSRT, fps": n / theirs, "ratio": theirs / ours}
        for name, n, ours, theirs in rows
    ]
)
