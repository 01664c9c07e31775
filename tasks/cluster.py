"""Joining a Dask cluster, and running work on it."""

import contextlib
import itertools
import logging
import os
import socket
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from dask.utils import funcname
from distributed import Client, Future, KilledWorker, as_completed
from distributed.client import FutureCancelledError

from priortrack.errors import InputError, WorkError
from priortrack.identity.versions import environment
from priortrack.progress import progress_bar
from priortrack.storage.store import Store
from priortrack.tasks.workers import prepare_worker

_Item = TypeVar("_Item")
_Tag = TypeVar("_Tag")
# Enough waiting tasks to keep every thread fed, and so few that the client's memory stays flat.
_TASKS_PER_THREAD = 8

logger = logging.getLogger(__name__)


class Cluster:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.is_working = threading.Event()  # Set whenever work is sent.
        self._environment = environment()

    def check(self, store: Store, paths: Sequence[Path]) -> None:
        """Name any worker that has other versions, or cannot see the data or the store."""
        names = [str(path) for path in paths]

        def inspect() -> tuple[dict[str, Any], list[str]]:  # Sent by value: it needs no priortrack.
            unseen = [name for name in names if not os.path.exists(name)]
            try:
                from priortrack.identity.versions import environment
            except ImportError:
                return {"priortrack": "not installed"}, unseen
            return environment(), unseen

        if not self.client.nthreads():
            logger.info("waiting for a worker to join the cluster")
            self.client.submit(os.getpid, pure=False).result()  # An adaptive cluster needs a task.
        for worker, (theirs, unseen) in self.client.run(inspect).items():
            _check_environment(worker, theirs, self._environment)
            if unseen:
                raise InputError(
                    f"the worker {worker} cannot see {unseen[0]}: "
                    "put the data where every worker finds it under that path"
                )
        self.on_every_worker(_reach, store)

    def on_every_worker(self, function: Callable[..., Any], *args: Any) -> None:
        """Call `function` on each worker, and raise the first `InputError` that it gives."""
        for worker, error in self.client.run(_refusal, function, *args).items():
            if error:
                raise InputError(f"on the worker {worker}, {error}")

    def submit(self, function: Callable[..., Any], *args: Any, **placement: Any) -> Future[Any]:
        key = f"{funcname(function).strip('_')}-{os.urandom(12).hex()}"
        future: Future[Any] = self.client.submit(
            _on_worker, self._environment, function, *args, key=key, **placement
        )
        self.is_working.set()
        return future

    def as_finished(
        self,
        function: Callable[[_Item], Any],
        items: Iterable[tuple[_Tag, _Item]],
        survive_deaths: bool = False,
    ) -> Iterator[tuple[_Tag, _Item, Any]]:
        """Start `function` on tagged items in order, and give each with its result as it ends.

        With `survive_deaths`, the result of an item that keeps killing workers is a `WorkError`.
        """
        waiting, finished = enumerate(items), as_completed(loop=self.client.loop)
        running: dict[Future[Any], tuple[_Tag, _Item]] = {}

        def top_up() -> None:
            room = _TASKS_PER_THREAD * max(1, sum(self.client.nthreads().values())) - len(running)
            for number, (tag, item) in itertools.islice(waiting, max(room, 0)):
                future = self.submit(function, item, priority=-number)
                running[future] = tag, item
                finished.add(future)

        top_up()
        for batch in finished.batches():
            ended = [running.pop(future) for future in batch]
            top_up()
            for (tag, item), result in zip(
                ended, self._results(batch, survive_deaths), strict=True
            ):
                yield tag, item, result

    def map(
        self, function: Callable[[_Item], Any], items: Sequence[_Item], label: str
    ) -> list[Any]:
        """The results in the items' order, with a progress bar."""
        results: list[Any] = [None] * len(items)
        with progress_bar(label, "parts", len(items)) as progress:
            for place, _, result in self.as_finished(function, enumerate(items)):
                results[place] = result
                progress.update()
        return results

    def _results(self, futures: list[Future[Any]], survive_deaths: bool) -> list[Any]:
        try:
            return self.client.gather(futures)
        except KilledWorker:
            if not survive_deaths:
                raise
            if len(futures) == 1:
                return [WorkError("it crashed every worker that ran it, or used up their memory")]
            return [self._results([future], survive_deaths)[0] for future in futures]


@contextlib.contextmanager
def naming_losses() -> Iterator[None]:
    """Say what to do when a cluster loses its workers or its scheduler."""
    try:
        yield
    except KilledWorker as error:
        raise WorkError(
            f"a task killed every worker that ran it, such as {error.last_worker.address}: "
            "give workers more memory, or use fewer"
        ) from None
    except FutureCancelledError:
        raise WorkError("the Dask scheduler went away: run again to finish the rest") from None


def connect(address: str) -> Client:
    try:
        return Client(address, set_as_default=False, timeout=15)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"cannot join the Dask scheduler {address} ({error.__cause__ or error}): "
            "check --scheduler, and for tls:// the certificates"
        ) from None


def _refusal(function: Callable[..., Any], *args: Any) -> InputError | None:
    try:
        function(*args)
    except InputError as error:
        return error
    return None


def _reach(store: Store) -> str:
    return store.objects.location


def _on_worker(expected: dict[str, Any], function: Callable[..., Any], *args: Any) -> Any:
    # A worker may have joined since the cluster was checked.
    _check_environment(f"on {socket.gethostname()}", environment(), expected)
    prepare_worker()
    return function(*args)


def _check_environment(worker: str, theirs: dict[str, Any], ours: dict[str, Any]) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise InputError(
                f"the worker {worker} has another version of {name} ({theirs.get(name)}, and "
                f"{version} here): install the same versions on both"
            )
