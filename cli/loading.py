"""Loading the libraries that a command needs, without the garbage collector's searches."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For imports, which make objects by the hundred thousand and hardly any garbage."""
    gc.disable()
    try:
        yield
    finally:
        # Thawed objects join the oldest generation, so the next collection passes them by too.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
