"""The track stage: one tracker from one start to the end of one sequence."""

import functools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from priortrack.boxes import Box
from priortrack.datasets.footage import Footage
from priortrack.errors import InputError, WorkError
from priortrack.identity.user_code import UserCode
from priortrack.prior import Prior
from priortrack.storage.entries import Recipe
from priortrack.storage.store import Store
from priortrack.tasks.clips import hash_footage
from priortrack.trackers.base import CORNER_COLUMNS, RESULT_COLUMNS
from priortrack.trackers.external import ExternalTracker
from priortrack.trackers.registry import TrackerSpec

# Their `target_codes` are kept with their tracks. Those of `siftt` are only descriptors.
CODING_TRACKERS = ("tvp",)

_warm: set[str] = set()


@dataclass(frozen=True)
class Run:
    """All that a worker is told. There is no ground truth in it but the first box."""

    recipe: Recipe
    spec: TrackerSpec
    code: UserCode | None
    seed: int
    atoms: tuple[str, str] | None  # the kind and key of the entry that holds them
    footage: Footage
    box: Box


def track_run(store: Store, run: Run) -> InputError | WorkError | None:
    """Store the run's track. What is wrong with this run alone is returned, so the rest go on."""
    from priortrack.storage.arrays import publish_arrays

    if store.find(run.recipe):  # Another flow on this store got there first.
        return None
    prior = _read_prior(store, *run.atoms) if run.atoms else None
    try:
        arrays, info = _track(run, prior)
    except (InputError, WorkError) as error:
        return type(error)(str(error))  # Without its cause, which may not survive pickling.
    except Exception as error:
        return WorkError.caused_by(error)
    publish_arrays(store, run.recipe, arrays, info)
    return None


def _track(run: Run, prior: Prior | None) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays, and facts about them. The CPU time is that of `init` and `update` alone."""
    from scipy import sparse

    from priortrack.sources import Frame
    from priortrack.storage.arrays import sparse_arrays
    from priortrack.tracking import follow

    if run.code:
        run.code.load()
    tracker, table, seconds, decoded_at = run.spec.create(run.seed, prior), [], 0.0, 0.0
    if isinstance(tracker, ExternalTracker):
        tracker.shares_frames = False
    footage, targets, codes = run.footage, [(tracker, run.box)], []

    def frames() -> Iterator[Frame]:
        nonlocal decoded_at
        for number, image in enumerate(footage.images()):
            frame = Frame(np.ascontiguousarray(image), Fraction(0), number)
            if run.spec.is_built_in and run.spec.name not in _warm:
                list(follow([frame, frame], targets))  # Loading kernels is not its speed.
                _warm.add(run.spec.name)
            decoded_at = time.process_time()
            yield frame

    try:
        for frame, (result,) in follow(frames(), targets):
            seconds += time.process_time() - decoded_at
            table.append(result.as_row())
            frame_size = frame.image.shape[1::-1]
            if run.spec.name in CODING_TRACKERS:
                codes.append(tracker.target_codes(frame.image))  # type: ignore[attr-defined]
    except InputError as error:
        raise InputError(f"in the run from {footage[:1].files[0]}: {error}") from None
    if hash_footage(footage, [0])[0] != run.recipe.inputs["frames"]:
        raise InputError(f"{footage.place} changed, or holds other frames on a worker: run again")
    arrays = {"track": np.array(table, float)}
    info = {"columns": RESULT_COLUMNS + CORNER_COLUMNS, "n_frames": len(table)}
    if codes:
        arrays |= sparse_arrays("codes", sparse.vstack(codes, "csr"))
        info["codes_shape"] = codes[0].shape
    return arrays, {**info, "frame_size": frame_size, "cpu_seconds": seconds}


@functools.lru_cache(maxsize=4)
def _read_prior(store: Store, kind: str, key: str) -> Prior:
    from priortrack.storage.priors import read_prior

    return read_prior(store, store.require(kind, key))
