"""Users' trackers, as `toy_trackers:Class`. They are quick, and some misbehave."""

import json
import os
import random
import time
from pathlib import Path


class Drifter:
    """Moves right by `step` a frame. Each run leaves a file whose path starts with `log`."""

    def __init__(self, step=1.0, jitter=0.0, pause=0.0, log=None):
        self.step, self.jitter, self.pause, self.log = step, jitter, pause, log

    def init(self, frame, box):
        self.box = list(box)
        if self.log:
            note = {"pid": os.getpid(), "x": box[0], "step": self.step}
            Path(f"{self.log}-{time.time_ns()}-{os.getpid()}").write_text(json.dumps(note))

    def update(self, frame):
        time.sleep(self.pause)
        self.box[0] += self.step + self.jitter * random.random()
        return self.box


class Fussy(Drifter):
    """Fails on a target whose x is `x`."""

    def __init__(self, x, crash=False):
        super().__init__()
        self.x, self.crash = x, crash

    def init(self, frame, box):
        if box[0] == self.x:
            if self.crash:
                os._exit(1)
            raise ZeroDivisionError("no luck")
        super().init(frame, box)


class GivesUp(Drifter):
    def update(self, frame):
        return False, (0, 0, 0, 0)


class Reader(Drifter):
    """Reads its x from the frame's brightness."""

    def update(self, frame):
        return frame.mean() / 5, *self.box[1:]


class Tunable(Drifter):
    """Has the settings that the papers sweep, and some that it ignores."""

    def __init__(self, lambda1=0, lambda2=0, r=0, note="", api_key="", source=""):
        super().__init__(lambda1 + lambda2 + r)
