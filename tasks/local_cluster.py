"""A Dask cluster on loopback, run as a child process.

Apart from the caller's process, its scheduler has an interpreter to itself, and its workers do not
import the caller's script again.
"""

import logging
import sys

from priortrack.tasks.children import end_with_parent, take_announcer


def main(n_workers: int, scratch: str) -> None:
    announce = take_announcer()
    watcher = (
        end_with_parent()
    )  # At once: what matters is in the store, and a task may take minutes.

    import dask
    from distributed import LocalCluster

    dask.config.set({"temporary-directory": scratch, "distributed.worker.profile.enabled": False})
    cluster = LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    announce(cluster.scheduler_address)
    watcher.join()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
