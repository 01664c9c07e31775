"""Loading a kernel's machine code without readying Numba's compiler.

Before it reads its cache, Numba compiles its runtime and imports all that it knows how to compile,
SciPy's LAPACK too. That is a fifth of a command's start, and finished code that allocates nothing
needs none of it. The compiler readies itself again whenever it does run.
"""

from typing import Any

import numba
from numba.core.caching import FunctionCache

# This uses private names, so any other release of Numba gets its own cache, and the slower start.
_CHECKED_RELEASES = {(0, 68)}


class _MachineCode(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def keep_on_disk(dispatcher: Any) -> None:
    if numba.version_info.short in _CHECKED_RELEASES:
        dispatcher._cache = _MachineCode(dispatcher.py_func)
    else:
        dispatcher.enable_caching()
