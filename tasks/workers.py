"""Making a Dask worker's process fit for our tasks."""

import ctypes
import functools
import os
import platform
import random
import runpy
import sys
import types

import cv2
from threadpoolctl import threadpool_limits

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


@functools.cache
def prepare_worker() -> None:
    _use_one_thread()
    _keep_freed_memory()
    _free_global_random()


def _use_one_thread() -> None:
    """Otherwise our kernels, OpenCV and BLAS would each take every core in every worker."""
    os.environ["OMP_NUM_THREADS"] = "1"
    cv2.setNumThreads(1)
    threadpool_limits(1)


def _keep_freed_memory() -> None:
    """Dask has glibc hand memory back at once, and a tracker then faults it in on every frame.

    That slows CSRT by more than half.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)


def _free_global_random() -> None:
    """Dask's background threads draw from `random`, and a tracker that does would never repeat."""
    private = types.ModuleType(random.__name__)
    vars(private).update(runpy.run_module(random.__name__))  # A copy with a generator of its own.
    for name, module in list(sys.modules.items()):
        is_dasks = name.startswith(("dask.", "distributed.", "tornado."))
        if is_dasks and getattr(module, "__dict__", {}).get("random") is random:
            vars(module)["random"] = private
