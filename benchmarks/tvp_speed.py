"""`tvp` against the same algorithm on OpenCV's SIFT, SPAMS and scikit-learn.

Our side is the whole of `init` and `update`. The peer is charged for its three library calls alone,
made on the very patches and training samples that our run used.
"""

from common import DATA, show, timed

# isort: split
import collections
from unittest import mock

import cv2
import numpy as np
from scipy import sparse
from sift import SIFT, grid
from sklearn.linear_model import LogisticRegression

import priortrack
from priortrack.logistic import LogisticClassifier
from priortrack.sift import describe_batch
from priortrack.trackers.tvp_settings import TvpSettings

N_FRAMES = 41
SETTINGS = TvpSettings()
SPAMS = priortrack.ElasticNetCoder(
    priortrack.load_prior().atoms, SETTINGS.lambda1, SETTINGS.lambda2, solver="spams"
)


def track(tracker, frames, box) -> None:
    tracker.init(frames[0], box)
    for frame in frames[1:]:
        tracker.update(frame)


def peer_seconds(tracker, frames, box) -> collections.Counter:
    with (
        mock.patch(
            "priortrack.trackers.representation.describe_batch", wraps=describe_batch
        ) as sift,
        mock.patch.object(LogisticClassifier, "fit", wraps=LogisticClassifier.fit) as fit,
    ):
        track(tracker, frames, box)
    seconds = collections.Counter()
    batches = [call.args[0] for call in sift.call_args_list]
    keypoints = grid(batches[0].shape[1:])
    for patch in np.concatenate(batches).astype(np.uint8):
        seconds["SIFT"] += timed(SIFT.compute, patch, keypoints)[0]
    # In one call, so that SPAMS is not charged for a Gram matrix on every frame.
    seconds["SPAMS"] = timed(
        SPAMS.encode, describe_batch(np.concatenate(batches)).reshape(-1, 128)
    )[0]
    for positives, negatives, penalty in (call.args for call in fit.call_args_list):
        samples = sparse.vstack([positives, negatives])
        model = LogisticRegression(
            C=1 / (penalty * samples.shape[0]), solver="liblinear", fit_intercept=False
        )
        labels = np.arange(samples.shape[0]) < positives.shape[0]
        seconds["scikit-learn"] += timed(model.fit, samples, labels)[0]
    return seconds


rows = []
for name in "Sylvester", "David3", "Singer1":
    (sequence,) = priortrack.read_dataset(DATA / "sequences" / name)
    run = priortrack.create_tracker("tvp"), [cv2.imread(str(p)) for p in sequence.frames[:N_FRAMES]]
    ours, _ = timed(track, *run, sequence.truth[0], repeats=2)
    theirs = peer_seconds(*run, sequence.truth[0])
    each = {
        f"{part}, ms": seconds / N_FRAMES * 1e3
        for part, seconds in {"ours": ours, **theirs}.items()
    }
    rows.append({"sequence": name, **each, "ratio": theirs.total() / ours})
show(rows)
