"""Only the user's own browser, at the address that was printed, gets an answer."""

import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # Any port: ssh may forward another.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    """The token begins every path. A cookie would also go to every other port on the host."""

    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the address that `priortrack ui` printed.", 403)
        app = self.app if self._admits(scope) else refusal
        await app({**scope, "root_path": f"/{self.token}"}, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, token = headers.get("host", ""), scope["raw_path"].partition(b"/")[2].split(b"/")[0]
        return (
            bool(_LOOPBACK.fullmatch(host))  # Another site's name may have been pointed here.
            and headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(token, self.token.encode())
        )
