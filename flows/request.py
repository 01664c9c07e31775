"""One call of a flow: its store, its counts, and the services that it starts if it must."""

import functools
import logging
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from priortrack.flows.services import check_cluster, shared_services
from priortrack.redaction import Redactor
from priortrack.storage.entries import DamagedEntryError
from priortrack.storage.store import Store
from priortrack.tasks.tally import Tally

if TYPE_CHECKING:
    from priortrack.tasks.cluster import Cluster

_Result = TypeVar("_Result")
_REPAIRS = 3

logger = logging.getLogger(__name__)


class _WorkNeededError(Exception):
    """The store alone cannot answer. Its arguments are those of `Request.stage`."""


class Request:
    def __init__(self, flow: str, parameters: dict[str, Any], redact: Redactor) -> None:
        """`parameters` are the flow function's own, with `store`, `scheduler` and `workers`.

        All that Prefect is shown passes through `redact`.
        """
        self.flow, self._redact = flow, redact
        self._shown = redact(_plain(parameters))
        self.scheduler: str | None = parameters["scheduler"] or None
        self.workers: int | None = parameters["workers"]
        check_cluster(self.scheduler, self.workers)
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

        `body` is first tried against the store alone. Only if it asks for a `stage` are Dask and
        Prefect loaded. That stage is then the flow run's first task, after which `body` runs again
        from the top. Whenever an entry proves damaged, `forget` drops what the caller remembers.
        """
        try:
            return self._repairing(body, forget)
        except _WorkNeededError as needed:
            name, compute = needed.args
        with shared_services() as services:
            server = services.spare_server
            self._cluster = cluster = services.cluster(self.scheduler, self.workers)
            from priortrack.tasks.cluster import naming_losses

            with naming_losses():
                cluster.check(self.store, paths)
                # Prefect takes seconds to load, and its server more: workers need not idle.
                begun = [_begin(compute, cluster)]
                from priortrack.flows.running import run_flow, run_task

                def resume() -> _Result:
                    if begun:
                        run_task(name, begun.pop().result)
                    return body()

                return run_flow(
                    self.flow, self._shown, server, lambda: self._repairing(resume, forget)
                )

    def stage(self, name: str, compute: Callable[["Cluster"], _Result]) -> _Result:
        """Run `compute` as a Prefect task. It must leave what it makes in the store."""
        if self._cluster is None:
            raise _WorkNeededError(name, compute)
        from priortrack.flows.running import run_task

        return run_task(name, functools.partial(compute, self._cluster))

    def table(self, key: str, rows: list[dict[str, Any]]) -> None:
        """Leave a table with the flow run, if there is one."""
        if "prefect" in sys.modules:
            from priortrack.flows.running import leave_table

            leave_table(key, self._redact(rows))

    def _repairing(self, body: Callable[[], _Result], forget: Callable[[], None]) -> _Result:
        for _ in range(_REPAIRS):
            try:
                return body()
            except DamagedEntryError as error:
                logger.warning("%s: computing it again", error)
                self.store.discard(error.kind, error.key)
                forget()
        return body()


def _begin(compute: Callable[["Cluster"], _Result], cluster: "Cluster") -> Future[_Result]:
    """Start a stage on a thread, and return once the cluster has work or the stage has ended."""
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(compute(cluster))
        except BaseException as error:
            outcome.set_exception(error)
        cluster.is_working.set()

    cluster.is_working.clear()
    threading.Thread(target=run, daemon=True).start()  # A pool would make Ctrl-C wait for it.
    cluster.is_working.wait()
    return outcome


def _plain(value: Any) -> Any:
    """A parameter as Prefect can show it."""
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, str | int | float | None):
        return value
    return os.fspath(value) if isinstance(value, os.PathLike) else type(value).__name__
