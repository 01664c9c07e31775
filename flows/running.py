"""Running stages as one Prefect flow run."""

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
from priortrack.tasks.children import Child

_Result = TypeVar("_Result")

logger = logging.getLogger(__name__)


def run_flow(
    name: str, parameters: dict[str, Any], spare_server: Child | None, work: Callable[[], _Result]
) -> _Result:
    """Run `work` in the current flow run, as in a deployment, or else in a new one."""
    if FlowRunContext.get():
        return work()
    with _server(spare_server):
        flow = prefect.flow(name=name, persist_result=False, validate_parameters=False)
        results = []  # Prefect would walk through a returned result, and copy it.
        flow(lambda **shown: results.append(work()))(**parameters)
        return results[0]


def run_task(name: str, compute: Callable[[], _Result]) -> _Result:
    # The store is the cache, so Prefect's is off.
    task = prefect.task(name=name, cache_policy=NO_CACHE, persist_result=False)
    result: _Result = task(lambda: compute())()
    return result


def leave_table(key: str, rows: list[dict[str, Any]]) -> None:
    if FlowRunContext.get():
        create_table_artifact(rows, key=key)


@contextlib.contextmanager
def _server(spare: Child | None) -> Iterator[None]:
    """The user's Prefect server if one is set, or else the temporary one."""
    if given := get_current_settings().api.url:
        with prefect.get_client(sync_client=True) as client:
            if isinstance(error := client.api_healthcheck(), httpx.HTTPError):
                raise InputError(
                    f"cannot reach the Prefect server {given} ({error}): "
                    "start it, or unset PREFECT_API_URL to use a temporary one"
                )
        yield
        return
    assert spare is not None
    if not spare.has_announced:
        logger.info("starting a temporary Prefect server")
    with temporary_settings({PREFECT_API_URL: spare.address()}):
        try:
            yield
        finally:
            flush_to_server()


def flush_to_server() -> None:
    """Send the logs and events that are still waiting."""
    with ThreadPoolExecutor() as pool:  # Under a notebook's event loop these calls would not wait.
        for worker in APILogWorker, EventsWorker:
            pool.submit(worker.drain_all, timeout=5, at_exit=False)
