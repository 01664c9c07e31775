"""Spreading kernel calls over threads. Results never depend on how many there are."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def default_threads() -> int:
    """Every core that the process may use, unless NUMBA_NUM_THREADS or OMP_NUM_THREADS is lower."""
    cores: int = numba.config.NUMBA_NUM_THREADS
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit) or cores) if limit.isdigit() else cores


def thread_map(
    function: Callable[[_Item], _Result], items: Sequence[_Item], n_threads: int
) -> list[_Result]:
    if n_threads == 1 or len(items) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))
