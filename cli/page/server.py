"""Serving the page on loopback until Ctrl-C."""

import contextlib
import secrets
import socket
from collections.abc import Callable

import uvicorn

from priortrack.cli.page.guard import Guard
from priortrack.cli.page.routes import make_app
from priortrack.editor import Editor
from priortrack.loopback import listen, origin_of


def serve(editor: Editor, port: int, announce: Callable[[str], None]) -> None:
    """`announce` gets the address once connections to it are accepted."""
    listener = listen(port)
    # Or a response's body would wait 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    token = secrets.token_urlsafe(18)
    config = uvicorn.Config(
        Guard(make_app(editor), token),
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=10,
    )

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            editor.cancel_exports()  # It waits for the requests in hand.
            await super().shutdown(sockets)

    with listener, contextlib.suppress(KeyboardInterrupt):
        announce(f"{origin_of(listener)}/{token}/")
        Server(config).run([listener])
