"""What the benchmarks share. Import it first: it holds every library to one thread."""

import os

for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[_name] = "1"

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tabulate import tabulate

import priortrack

cv2.setNumThreads(1)

DATA = Path(os.environ.get("PRIORTRACK_DATA", Path(__file__).parents[2] / "shared" / "data"))
if not DATA.is_dir():
    sys.exit("set PRIORTRACK_DATA to a folder with prior/ (photos) and sequences/ (OTB layout)")


def photos() -> list[np.ndarray]:
    paths = sorted((DATA / "prior").rglob("*.jpg"))
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]


def real_descriptors(count: int) -> np.ndarray:
    """A fixed sample of the photos' descriptors that are not flat."""
    found = np.concatenate(
        [rows[rows.any(axis=1)] for rows in map(priortrack.dense_sift, photos())]
    )
    return found[np.random.default_rng(0).permutation(len(found))[:count]]


def peak_megabytes(pid: int | str = "self") -> float:
    """A process's peak resident memory, on Linux."""
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3


def timed(
    function: Callable[..., Any], *args: Any, repeats: int = 1, **keywords: Any
) -> tuple[float, Any]:
    """The shortest of the wall times, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*args, **keywords)
        times.append(time.perf_counter() - start)
    return min(times), result


def timed_track(
    name: str, frames: list[np.ndarray], box: np.ndarray, **settings: Any
) -> tuple[np.ndarray, list[priortrack.Result]]:
    """Each frame's CPU time and result. The first frame's are those of `init`."""
    tracker, clock = priortrack.create_tracker(name, **settings), [time.process_time()]
    results = []
    for frame in frames:
        results.append(tracker.update(frame) if results else tracker.init(frame, box))
        clock.append(time.process_time())
    return np.diff(clock), results


def show(rows: list[dict[str, Any]]) -> None:
    print(tabulate(rows, "keys", tablefmt="github", floatfmt=".4g"), end="\n\n", flush=True)


def priortrack_command(*args: Any, **options: Any) -> dict[str, Any]:
    """Run the installed command with --json."""
    line = [Path(sys.executable).with_name("priortrack"), *map(str, args), "--json"]
    return json.loads(subprocess.check_output(line, **options))
