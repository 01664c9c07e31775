"""Helper processes that never outlive their parent, even one that is killed outright.

A child watches its standard input, which closes when the parent ends for any reason.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping

import psutil

from priortrack.errors import WorkError

_STOP_SECONDS = 10


@contextlib.contextmanager
def child_process(
    module: str, *args: str, env: Mapping[str, str] | None = None
) -> Iterator[Callable[[], str]]:
    """Run `python -m module`. Gives a function that waits for the address that it announces."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *args],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        text=True,
        start_new_session=True,  # Ctrl-C reaches the parent alone, which stops things in order.
    )
    announcements = process.stdout
    assert announcements is not None
    assert process.stdin is not None

    def address() -> str:
        if line := announcements.readline().strip():
            return str(line)
        raise WorkError(f"{module} did not start: see its messages above")

    try:
        yield address
    finally:
        family = _family(process.pid)
        try:
            process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
        finally:
            _kill(family)
            process.wait()
            announcements.close()


def take_announcer() -> Callable[[str], None]:
    """In a child: keep the pipe for the address, and send all other printing to standard error."""
    pipe = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def announce(address: str) -> None:
        with contextlib.suppress(BrokenPipeError), pipe:
            print(address, file=pipe)

    return announce


def wait_for_parent() -> None:
    """In a child: return once the parent has finished with it, or has died."""
    os.read(0, 1)


def kill_own_family() -> None:
    """In a child: end it and all that it started, at once."""
    _kill(_family(os.getpid()))


def _family(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.NoSuchProcess):
        head = psutil.Process(pid)
        return [*head.children(recursive=True), head]
    return []


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
