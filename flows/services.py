"""The Prefect server and the Dask cluster that flows start when they have work to do."""

import contextlib
import functools
import os
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

from priortrack.errors import InputError, check_integer
from priortrack.tasks.children import Child, child_process
from priortrack.tasks.local_cluster import starting_cluster

if TYPE_CHECKING:
    from priortrack.tasks.cluster import Cluster


def check_cluster(scheduler: str | None, n_workers: int | None) -> None:
    if n_workers is not None:
        check_integer("workers", n_workers, 1, 1024)
        if scheduler:
            raise InputError("--workers sizes a local cluster: leave it out with --scheduler")


class Services(contextlib.ExitStack):
    """Each starts when it is first asked for, and all stop together."""

    def __init__(self) -> None:
        super().__init__()
        self._clusters: dict[tuple[str | None, int | None], Cluster] = {}

    @functools.cached_property
    def spare_server(self) -> Child | None:
        """A temporary one, unless the user plainly has one. If a profile names one, it gives up."""
        if os.environ.get("PREFECT_API_URL"):
            return None
        return self.enter_context(child_process("priortrack.flows.local_server", "0", "temporary"))

    def cluster(self, scheduler: str | None, n_workers: int | None) -> "Cluster":
        if (scheduler, n_workers) not in self._clusters:
            # The workers start first, and load while this process loads Dask.
            place = scheduler or self.enter_context(starting_cluster(n_workers))
            from priortrack.tasks.cluster import Cluster, connect

            client = connect(place if isinstance(place, str) else place.address())
            self._clusters[scheduler, n_workers] = Cluster(self.enter_context(client))
        return self._clusters[scheduler, n_workers]


_current: ContextVar[Services | None] = ContextVar("services", default=None)


@contextlib.contextmanager
def shared_services() -> Iterator[Services]:
    """Flows that are called in this block start a server and a cluster only once between them."""
    with contextlib.ExitStack() as stack:
        services = _current.get()
        if services is None:
            services = stack.enter_context(Services())
            stack.callback(_current.reset, _current.set(services))
        yield services
