"""One call of a flow: its store, its counts, and the services that it starts if it must."""

import contextlib
import functools
import logging
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from priortrack.errors import InputError, check_integer
from priortrack.storage.entries import DamagedEntryError
from priortrack.storage.store import Store
from priortrack.tasks.children import Child, child_process
from priortrack.tasks.tally import Tally

if TYPE_CHECKING:
    from priortrack.tasks.cluster import Cluster

_Result = TypeVar("_Result")
_REPAIRS = 3

logger = logging.getLogger(__name__)


class _WorkNeededError(Exception):
    """The store alone cannot answer."""


class Request:
    def __init__(self, flow: str, parameters: dict[str, Any]) -> None:
        """`parameters` are the flow function's own, with `store`, `scheduler` and `workers`."""
        self.flow = flow
        self.parameters = {name: _plain(value) for name, value in parameters.items()}
        self.scheduler: str | None = parameters["scheduler"] or None
        self.workers: int | None = parameters["workers"]
        if self.workers is not None:
            check_integer("workers", self.workers, 1, 1024)
            if self.scheduler:
                raise InputError("--workers sizes a local cluster: leave it out with --scheduler")
        self.store = Store(parameters["store"])
        self.tally = Tally()
        self._cluster: Cluster | None = None

    def answer(
        self,
        paths: Sequence[Path],
        body: Callable[[], _Result],
        forget: Callable[[], None] = lambda: None,
    ) -> _Result:
        """What `body` returns. Workers must be able to see `paths`.

        `body` is first tried against the store alone. Only if it asks for a `stage` are Prefect and
        Dask imported and started, and then it runs again from the top as a flow. Whenever an
        entry proves damaged, `forget` drops what the caller remembers of the store.
        """
        with contextlib.suppress(_WorkNeededError):
            return self._repairing(body, forget)
        # The server and the workers start first, and load while this process loads Prefect.
        with _starting_server() as server:
            from priortrack.tasks.cluster import starting_cluster

            with starting_cluster(self.scheduler, self.workers) as connect:
                from priortrack.flows.running import run_flow

                def work() -> _Result:
                    self._cluster = connect()
                    self._cluster.check(self.store, paths)
                    return self._repairing(body, forget)

                return run_flow(self.flow, self.parameters, server, work)

    def stage(self, name: str, compute: Callable[["Cluster"], _Result]) -> _Result:
        """Run `compute` as a Prefect task."""
        if self._cluster is None:
            raise _WorkNeededError
        from priortrack.flows.running import run_task

        return run_task(name, functools.partial(compute, self._cluster))

    def table(self, key: str, rows: list[dict[str, Any]]) -> None:
        """Leave a table with the flow run, if there is one."""
        if "prefect" in sys.modules:
            from priortrack.flows.running import leave_table

            leave_table(key, rows)

    def _repairing(self, body: Callable[[], _Result], forget: Callable[[], None]) -> _Result:
        for _ in range(_REPAIRS):
            try:
                return body()
            except DamagedEntryError as error:
                logger.warning("%s: computing it again", error)
                self.store.discard(error.kind, error.key)
                forget()
        return body()


def _starting_server() -> contextlib.AbstractContextManager[Child | None]:
    """A temporary server, unless the user plainly has one. If a profile names one, it gives up."""
    if os.environ.get("PREFECT_API_URL"):
        return contextlib.nullcontext()
    return child_process("priortrack.flows.local_server", "0", "temporary")


def _plain(value: Any) -> Any:
    """A parameter as Prefect can show it."""
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, str | int | float | None):
        return value
    return os.fspath(value) if isinstance(value, os.PathLike) else type(value).__name__
