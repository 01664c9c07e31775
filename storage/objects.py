"""Whole-object reads and atomic writes under a folder or an s3:// prefix."""

import contextlib
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple, TypeVar

import obstore
import platformdirs
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store

from priortrack.errors import InputError, WorkError
from priortrack.files import PathLike, naming

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_PARALLEL_REQUESTS = 32
_PATIENCE_SECONDS = 60  # How long S3 may be away before a request fails.


class StoreError(WorkError):
    """The store could not be read or written. What it already holds is unharmed."""


class Listed(NamedTuple):
    path: str
    size: int
    modified: datetime


def locate(store: PathLike | None) -> str:
    """The store's absolute path or URL: the one given, PRIORTRACK_STORE, or the user's own."""
    given = os.fspath(store or os.environ.get("PRIORTRACK_STORE") or "")
    if not given:
        return str(platformdirs.user_data_path("priortrack") / "store")
    if given.lower().startswith("s3://"):
        return "s3://" + given[len("s3://") :].rstrip("/")
    if re.match(r"\w\w+:/", given):
        raise InputError(f"the store must be a folder or an s3://bucket/prefix URL, not {given}")
    return str(Path(given).expanduser().resolve())


class Objects:
    def __init__(self, location: str) -> None:
        self.location = location
        self.folder = None if location.startswith("s3://") else Path(location)
        self._backend: LocalStore | S3Store
        if self.folder:
            with naming(location, "use the store"):
                self.folder.mkdir(parents=True, exist_ok=True)
            self._backend = LocalStore(self.folder)
            return
        endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
        with self._reporting("open"):
            self._backend = S3Store.from_url(
                location,
                client_options={"allow_http": endpoint.startswith("http://")},
                retry_config={
                    "max_retries": 100,
                    "retry_timeout": timedelta(seconds=_PATIENCE_SECONDS),
                },
            )

    def get(self, path: str) -> bytes | None:
        with self._reporting("read"), contextlib.suppress(FileNotFoundError):
            return bytes(obstore.get(self._backend, path).bytes())
        return None

    def put(self, path: str, data: bytes) -> None:
        with self._reporting("write to"):
            obstore.put(self._backend, path, data, use_multipart=False)

    def create(self, path: str, data: bytes) -> bool:
        """Write only if nothing is there, even against a racing writer. Says whether it wrote."""
        with self._reporting("write to"), contextlib.suppress(AlreadyExistsError):
            obstore.put(self._backend, path, data, mode="create")
            return True
        return False

    def delete(self, path: str) -> None:
        with self._reporting("delete from"), contextlib.suppress(FileNotFoundError):
            obstore.delete(self._backend, path)

    def list(self, prefix: str) -> Iterator[Listed]:
        with self._reporting("list"):
            for page in obstore.list(self._backend, prefix, chunk_size=1000):
                yield from (Listed(o["path"], o["size"], o["last_modified"]) for o in page)

    def map(
        self, function: Callable[[_Item], _Result], items: Iterable[_Item]
    ) -> Iterator[_Result]:
        """`map` for calls that use the store. On S3, many wait for their answers side by side."""
        if self.folder:
            yield from map(function, items)
            return
        waiting = iter(items)
        with ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
            while some := list(itertools.islice(waiting, 8 * _PARALLEL_REQUESTS)):
                yield from pool.map(function, some)

    @contextlib.contextmanager
    def _reporting(self, action: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            reason = str(error).splitlines()[0]
            check = (
                "its free space and permissions" if self.folder else "the bucket and AWS_* settings"
            )
            raise StoreError(
                f"cannot {action} the store {self.location} ({reason}): "
                f"check {check}, and run again"
            ) from None
