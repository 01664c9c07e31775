"""Helper processes that never outlive their parent, even one that is killed outright.

A child watches its standard input, which closes when the parent ends for any reason.
"""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping

import psutil

from priortrack.errors import WorkError

_STOP_SECONDS = 10


class Child:
    def __init__(self, module: str, process: subprocess.Popen[str]) -> None:
        self._module, self._process, self._address = module, process, ""

    def address(self) -> str:
        """Wait for the address that it announces when it is ready."""
        assert self._process.stdout is not None
        self._address = self._address or self._process.stdout.readline().strip()
        if self._address:
            return self._address
        raise WorkError(f"{self._module} did not start: see its messages above")

    @property
    def has_announced(self) -> bool:
        return bool(self._address)

    def is_running(self) -> bool:
        return self._process.poll() is None


@contextlib.contextmanager
def child_process(module: str, *args: str, env: Mapping[str, str] | None = None) -> Iterator[Child]:
    """Run `python -m module` for the length of the block."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", module, *args],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        text=True,
        start_new_session=True,  # Ctrl-C reaches the parent alone, which stops things in order.
    ) as process:
        try:
            yield Child(module, process)
        finally:
            family = _family(process.pid)
            try:
                assert process.stdin is not None
                process.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_STOP_SECONDS)
            finally:
                _kill(family)


def take_announcer() -> Callable[[str], None]:
    """In a child: keep the pipe for the address, and send all other printing to standard error."""
    pipe = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def announce(address: str) -> None:
        with contextlib.suppress(BrokenPipeError), pipe:
            print(address, file=pipe)

    return announce


def end_with_parent(wind_down: Callable[[], None] | None = None) -> threading.Thread:
    """In a child: once the parent is done or dead, wind down, then end with all its own."""

    def watch() -> None:
        os.read(0, 1)
        if wind_down:
            wind_down()
        _kill(_family(os.getpid()))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    return watcher


def _family(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.NoSuchProcess):
        head = psutil.Process(pid)
        return [*head.children(recursive=True), head]
    return []


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
