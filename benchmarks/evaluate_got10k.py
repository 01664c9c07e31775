"""`priortrack evaluate` of CSRT against got10k's `ExperimentOTB`, each as a whole command.

Both may use every core, and get the same pixels and first boxes.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

EVERY_CORE = dict(os.environ)


def run_got10k(root: str, scratch: str) -> None:
    from unittest import mock

    import cv2
    import numpy as np
    from got10k.datasets import OTB
    from got10k.experiments import ExperimentOTB
    from got10k.trackers import Tracker

    class Csrt(Tracker):
        """got10k hands over RGB pictures, and boxes that count from 1."""

        def init(self, image, box):
            self.box = box - [1, 1, 0, 0]
            self.tracker = cv2.TrackerCSRT.create()
            self.tracker.init(self.bgr(image), [round(value) for value in self.box])

        def update(self, image):
            found, box = self.tracker.update(self.bgr(image))
            self.box = np.array(box) if found else self.box
            return self.box + np.array([1, 1, 0, 0])

        def bgr(self, image):
            return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)

    with mock.patch.object(OTB, "_download"), mock.patch.object(ExperimentOTB, "plot_curves"):
        experiment = ExperimentOTB(root, 2015, f"{scratch}/results", f"{scratch}/reports")
        experiment.run(Csrt("csrt"))
        overall = experiment.report(["csrt"])["csrt"]["overall"]
    print(
        json.dumps([overall[name] for name in ("success_score", "precision_score", "success_rate")])
    )


def main() -> None:
    from common import DATA, priortrack_command, show, timed

    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch) / "sequences").mkdir()
        for folder in (DATA / "sequences").iterdir():
            if folder.name not in ("Caviar1", "David"):  # got10k takes neither.
                (root / folder.name).symlink_to(folder)
        line = sys.executable, __file__, root, scratch
        theirs, printed = timed(subprocess.check_output, line, env=EVERY_CORE, text=True)
        args = "evaluate", root, "--tracker", "csrt", "--store", f"{scratch}/store"
        ours, result = timed(priortrack_command, *args, env=EVERY_CORE)
    names = "auc", "precision", "success_rate"
    their_scores = dict(zip(names, json.loads(printed.splitlines()[-1]), strict=True))
    our_scores = {name: result["trackers"]["csrt"][name] for name in names}
    show(
        [
            {"": "priortrack", "seconds": ours, **our_scores},
            {"": "got10k", "seconds": theirs, **their_scores},
        ]
    )
    gap = max(abs(our_scores[name] - their_scores[name]) for name in names)
    print(f"{theirs / ours:.2f} times as fast; the scores differ by {gap:.1e}")
    row = result["trackers"]["csrt"]
    floor = row["n_frames"] / row["fps"] / os.cpu_count()
    print(f"CSRT's own CPU time over all cores is {floor:.1f} s: {theirs / floor:.2f} times")


if __name__ == "__main__":
    run_got10k(*sys.argv[1:]) if sys.argv[1:] else main()
