"""Spreading kernel calls over threads. Results never depend on how many there are."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2
import numba
from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def default_threads() -> int:
    """Every core that the process may use, unless NUMBA_NUM_THREADS or OMP_NUM_THREADS is lower."""
    cores: int = numba.config.NUMBA_NUM_THREADS
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit) or cores) if limit.isdigit() else cores


@functools.cache
def use_one_thread() -> None:
    """Keep this process to one core from now on, as one worker among many should."""
    os.environ["OMP_NUM_THREADS"] = "1"
    cv2.setNumThreads(1)
    threadpool_limits(1)


def thread_map(
    function: Callable[[_Item], _Result], items: Sequence[_Item], n_threads: int
) -> list[_Result]:
    if n_threads == 1 or len(items) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))
