"""Where our servers listen."""

import socket

from priortrack.errors import InputError


def listen(port: int) -> socket.socket:
    """On loopback only. Port 0 is any free one."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({error.strerror}): give another --port"
        ) from None


def origin_of(listener: socket.socket) -> str:
    return "http://{}:{}".format(*listener.getsockname())
