"""A Dask cluster on loopback, run as a child process.

Apart from the caller's process, its scheduler has an interpreter to itself, and its workers do not
import the caller's script again.
"""

import contextlib
import logging
import multiprocessing.util
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator

from priortrack.tasks.children import Child, child_process, end_with_parent, take_announcer

_MEMORY_PER_WORKER = 1 << 30
# As Dask sets them for a worker that it spawns. A forked one has loaded its libraries by then.
_WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "PYTHONHASHSEED": "6640",
}
_PRELOADED = [f"priortrack.{name}" for name in ("tasks.cluster", "tasks.runs", "storage.arrays")]


@contextlib.contextmanager
def starting_cluster(n_workers: int | None) -> Iterator[Child]:
    """By default it has a worker for each core that there is memory for."""
    # Workers import users' trackers from wherever this process can.
    env = {**_WORKER_ENVIRONMENT, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        child_process(__name__, str(n_workers or 0), scratch, env=env) as child,
    ):
        yield child


def main(n_workers: int, scratch: str) -> None:
    announce = take_announcer()
    tempfile.tempdir = scratch
    # At once: what matters is in the store, and a task may take minutes.
    watcher = end_with_parent(_release_semaphores)
    start_method = "spawn"
    if sys.platform == "linux":  # Elsewhere, a process that has loaded OpenCV cannot safely fork.
        from multiprocessing import forkserver

        # One process loads the libraries for all workers, while this one loads the scheduler.
        start_method = "forkserver"
        multiprocessing.set_forkserver_preload(_PRELOADED)
        forkserver.ensure_running()

    import dask
    from dask.system import CPU_COUNT
    from distributed import LocalCluster
    from distributed.system import MEMORY_LIMIT

    dask.config.set(
        {
            "temporary-directory": scratch,
            "distributed.worker.profile.enabled": False,
            "distributed.worker.multiprocessing-method": start_method,
        }
    )
    cluster = LocalCluster(
        n_workers=n_workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // _MEMORY_PER_WORKER)),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    announce(cluster.scheduler_address)
    watcher.join()


def _release_semaphores() -> None:
    """Those of the workers' queues. Killed, a process leaves them in shared memory for good."""
    warnings.simplefilter("ignore")  # A nanny may try to start a worker again in the last moment.
    multiprocessing.util._run_finalizers(0)  # type: ignore[attr-defined]


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
