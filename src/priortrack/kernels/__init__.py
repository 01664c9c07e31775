"""Compiled inner loops. They trust their callers, allocate nothing and release the GIL."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from priortrack.kernels.loading import keep_on_disk

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile `function` on first use, and keep the machine code on disk."""
    # Without the runtime (`_nrt`), passing an array costs no atomic reference count.
    compiler = numba.njit(
        nogil=True,
        error_model="numpy",
        _nrt=False,
        forceinline=True,
        no_cfunc_wrapper=True,  # No kernel is passed as a value.
    )
    keep_on_disk(dispatcher := compiler(function))
    return cast(_Function, dispatcher)


class _CompileNotice(event.Listener):
    """Says once why the first run is slow. Numba sends no event for code that it has on disk."""

    _has_spoken = False

    def on_start(self, started: event.Event) -> None:
        is_ours = started.data["dispatcher"].py_func.__module__.startswith(__name__)
        if is_ours and not self._has_spoken:
            self._has_spoken = True
            logging.getLogger(__name__).info("compiling for this machine, which is needed once")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
