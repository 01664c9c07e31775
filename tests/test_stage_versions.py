"""A stage whose output changes must change its version, or stores would serve stale results.

When this fails, raise the stage's number in identity/versions.py, and those of the stages after it
that failed too. Then run this file with RECORD_STAGES=1, which records the outputs of new versions
and never rewrites those of old ones.
"""

import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

from priortrack import demo
from priortrack.annotations import write_boxes
from priortrack.flows import evaluate, learn_prior, sweep
from priortrack.identity.versions import STAGE_VERSIONS
from priortrack.storage import Store
from priortrack.storage.arrays import read_array, read_sparse

RECORD = Path(__file__).with_name("stage_outputs.json")
TRACKERS = ["fused", "tvp", "siftt", "psp", "kcf"]  # CSRT and MIL differ between processors.


def sketch(values):
    """A few numbers that move when any value does, yet forgive another processor's last bits."""
    flat = np.ravel(values).astype(float)
    return [len(flat), *np.random.default_rng(0).standard_normal((4, len(flat))) @ flat]


def outputs(photos, where, folder):
    store = Store(where["store"])
    made = learn_prior(
        [photos / "person", photos / "texture"], n_atoms=4, n_descriptors=300, **where
    )["made_from"]
    arrays = {
        "descriptors": ("descriptors", "labels"),
        "dictionary": ("atoms",),
        "codes": ("class_shares", "part-0-data"),
    }
    for kind, names in arrays.items():
        entry = store.require(kind, made[kind])
        yield kind, np.concatenate([read_array(store, entry, name).ravel() for name in names])

    frames, truth = demo.animate(13)  # Past the first retraining.
    (folder / "img").mkdir()
    for number, frame in enumerate(frames):
        cv2.imwrite(str(folder / "img" / f"{number}.png"), frame)
    write_boxes(folder / "groundtruth_rect.txt", truth, origin=1)
    evaluate(folder, TRACKERS, **where)
    evaluate(folder, "tvp", settings={"preset": "paper"}, **where)
    sweep(folder, "psp", grid={"codebook": ["gmm", "hik"]}, **where)
    sweep(folder, "tvp", grid={"prior": ["packaged-kmeans", "packaged-pca"]}, **where)
    tracks = [store.require(*place) for place in store.list_keys() if place[0] == "track"]
    tracks.sort(
        key=lambda entry: json.dumps(
            [entry.inputs["tracker"], entry.inputs["settings"], entry.inputs.get("prior")]
        )
    )
    yield "track", [read_array(store, entry, "track") for entry in tracks]
    coded = [entry for entry in tracks if entry.inputs["tracker"] == "tvp"]
    codes = [read_sparse(store, e, "codes", e.info["codes_shape"][1]).toarray() for e in coded]
    yield "track codes", [np.linalg.norm(one, axis=1) for one in codes]

    rows = [
        evaluate(folder, "toy_trackers:Drifter", protocol=p, **where)["trackers"]
        for p in ("ope", "sre")
    ]
    yield (
        "score",
        [list(row["toy_trackers:Drifter"]["sequences"][folder.name].values()) for row in rows],
    )


def test_each_version_gives_its_recorded_output(photos, where, tmp_path):
    (folder := tmp_path / "clip").mkdir()
    found = {
        f"{kind} {STAGE_VERSIONS[kind.split()[0]]}": sketch(values)
        for kind, values in outputs(photos, where, folder)
    }
    assert {name.split()[0] for name in found} == set(STAGE_VERSIONS)
    recorded = json.loads(RECORD.read_text())
    if os.environ.get("RECORD_STAGES"):
        recorded = found | recorded
        RECORD.write_text(json.dumps(recorded, indent=1, sort_keys=True) + "\n")
    changed = [name for name in found if found[name] != pytest.approx(recorded.get(name), rel=1e-4)]
    assert changed == [], __doc__
