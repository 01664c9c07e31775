"""A Prefect server and Dask clusters, started before the clock does."""

import contextlib
import os
import tempfile
from collections.abc import Iterator

from priortrack.tasks.children import child_process
from priortrack.tasks.local_cluster import starting_cluster


@contextlib.contextmanager
def prefect_server() -> Iterator[str]:
    """Enter it before Prefect is imported. Gives a scratch folder."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PREFECT_HOME"] = f"{scratch}/prefect"
        with child_process("priortrack.flows.local_server", "0", "temporary") as child:
            os.environ["PREFECT_API_URL"] = child.address()
            yield scratch
            from priortrack.flows.running import flush_to_server

            flush_to_server()


@contextlib.contextmanager
def dask_cluster(n_workers: int) -> Iterator[str]:
    with starting_cluster(n_workers) as child:
        yield child.address()
