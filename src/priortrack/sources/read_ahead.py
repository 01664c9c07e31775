"""Making an iterator's next items on another thread while the caller works on this one."""

import contextlib
import queue
import threading
from collections.abc import Generator
from typing import TypeVar

_Item = TypeVar("_Item")
_DEPTH = 4
_PATIENCE = 2  # Seconds. A silent stream must not hold up Ctrl-C.


def read_ahead(items: Generator[_Item, None, None]) -> Generator[_Item, None, None]:
    """The same items, and the same error after them."""
    ready: queue.Queue[tuple[_Item] | BaseException | None] = queue.Queue(_DEPTH)
    unwanted = threading.Event()

    def produce() -> None:
        try:
            with contextlib.closing(items):
                for item in items:
                    ready.put((item,))
                    if unwanted.is_set():
                        return
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    producer = threading.Thread(target=produce, daemon=True)
    producer.start()
    try:
        while (message := ready.get()) is not None:
            if isinstance(message, BaseException):
                raise message
            yield message[0]
    finally:
        unwanted.set()
        while not ready.empty():  # Make room for the item in hand.
            ready.get()
        producer.join(_PATIENCE)
