"""Compiled inner loops. They trust their callers, allocate nothing and release the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile `function` on first use, and keep the machine code on disk."""
    # Without the runtime (`_nrt`), passing an array costs no atomic reference count.
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False, forceinline=True)
    return cast(_Function, compiler(function))
