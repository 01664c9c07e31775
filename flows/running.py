"""Running stages as one Prefect flow run, with a server and a cluster for as long as it lasts."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import priortrack.flows.quiet  # noqa: F401

# isort: split
import httpx
import prefect
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from priortrack.errors import InputError
from priortrack.tasks.children import child_process
from priortrack.tasks.cluster import Cluster, starting_cluster

_Result = TypeVar("_Result")

logger = logging.getLogger(__name__)


def run_flow(
    name: str,
    parameters: dict[str, Any],
    scheduler: str | None,
    n_workers: int | None,
    work: Callable[[Cluster], _Result],
) -> _Result:
    """Run `work` in the current flow run, as in a deployment, or else in a new one."""
    with starting_cluster(scheduler, n_workers) as connect:
        if FlowRunContext.get():
            return work(connect())
        with _server():
            flow = prefect.flow(name=name, persist_result=False, validate_parameters=False)
            result: _Result = flow(lambda **shown: work(connect()))(**parameters)
            return result


def run_task(name: str, compute: Callable[[], _Result]) -> _Result:
    # The store is the cache, so Prefect's is off.
    task = prefect.task(name=name, cache_policy=NO_CACHE, persist_result=False)
    result: _Result = task(lambda: compute())()
    return result


def leave_table(key: str, rows: list[dict[str, Any]]) -> None:
    if FlowRunContext.get():
        create_table_artifact(rows, key=key)


@contextlib.contextmanager
def _server() -> Iterator[None]:
    """The user's Prefect server if one is set, or else a temporary one."""
    if given := get_current_settings().api.url:
        with prefect.get_client(sync_client=True) as client:
            if isinstance(error := client.api_healthcheck(), httpx.HTTPError):
                raise InputError(
                    f"cannot reach the Prefect server {given} ({error}): "
                    "start it, or unset PREFECT_API_URL to use a temporary one"
                )
        yield
        return
    logger.info("starting a temporary Prefect server")
    with (
        child_process("priortrack.flows.local_server", "0", "temporary") as address,
        temporary_settings({PREFECT_API_URL: address()}),
    ):
        try:
            yield
        finally:
            flush_to_server()


def flush_to_server() -> None:
    """Send the logs and events that are still waiting."""
    with ThreadPoolExecutor() as pool:  # Under a notebook's event loop these calls would not wait.
        for worker in APILogWorker, EventsWorker:
            pool.submit(worker.drain_all, timeout=5, at_exit=False)
