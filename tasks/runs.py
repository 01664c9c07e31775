"""The track stage: one tracker from one start to the end of one sequence."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from priortrack.boxes import Box
from priortrack.datasets.footage import Footage, ImageFiles
from priortrack.errors import InputError, WorkError
from priortrack.prior import Prior
from priortrack.storage.entries import Recipe
from priortrack.storage.store import Store
from priortrack.tasks.clips import hash_footage
from priortrack.tasks.user_code import UserCode
from priortrack.trackers.base import CORNER_COLUMNS, RESULT_COLUMNS
from priortrack.trackers.external import ExternalTracker
from priortrack.trackers.registry import TrackerSpec

_warm: set[str] = set()


@dataclass(frozen=True)
class Run:
    """All that a worker is told. There is no ground truth in it but the first box."""

    recipe: Recipe
    spec: TrackerSpec
    code: UserCode | None
    seed: int
    atoms: tuple[str, str] | None  # the kind and key of the entry that holds them
    frame_folder: Path = Path()
    frame_names: tuple[str, ...] = ()
    box: Box = (0, 0, 0, 0)
    footage: Footage | None = None


def track_run(store: Store, run: Run) -> InputError | WorkError | None:
    """Store the run's track. What is wrong with this run alone is returned, so the rest go on."""
    from priortrack.storage.arrays import publish_arrays

    if store.find(run.recipe):  # Another flow on this store got there first.
        return None
    prior = _read_prior(store, *run.atoms) if run.atoms else None
    try:
        table, info = _track(run, prior)
    except (InputError, WorkError) as error:
        return type(error)(str(error))  # Without its cause, which may not survive pickling.
    except Exception as error:
        return WorkError.caused_by(error)
    publish_arrays(store, run.recipe, {"track": table}, info)
    return None


def _track(run: Run, prior: Prior | None) -> tuple[np.ndarray, dict[str, Any]]:
    """The rows, and facts about them. The CPU time has `init` in it, and no decoding."""
    if run.code:
        run.code.load()
    tracker, table, seconds = run.spec.create(run.seed, prior), [], 0.0
    footage = run.footage or ImageFiles(run.frame_folder, run.frame_names)
    if isinstance(tracker, ExternalTracker):
        tracker.shares_frames = False
    for number, frame in enumerate(map(np.ascontiguousarray, footage.images())):
        if run.spec.is_built_in and run.spec.name not in _warm:  # Loading kernels is not its speed.
            tracker.init(frame, run.box)
            tracker.update(frame)
            _warm.add(run.spec.name)
        start = time.process_time()
        try:
            result = tracker.update(frame) if number else tracker.init(frame, run.box)
        except InputError as error:
            raise InputError(f"at frame {number} of {footage.place}, {error}") from None
        seconds += time.process_time() - start
        table.append(result.as_row())
    if hash_footage(footage, [0])[0] != run.recipe.inputs["frames"]:
        raise InputError(f"{footage.place} changed, or holds other frames on a worker: run again")
    info = {
        "columns": RESULT_COLUMNS + CORNER_COLUMNS,
        "n_frames": len(table),
        "frame_size": frame.shape[1::-1],
    }
    return np.array(table, float), {**info, "cpu_seconds": seconds}


@functools.lru_cache(maxsize=4)
def _read_prior(store: Store, kind: str, key: str) -> Prior:
    from priortrack.storage.priors import read_prior

    return read_prior(store, store.require(kind, key))
