"""A Prefect server on loopback, run as a child process."""

import asyncio
import os
import sys
import time

from filelock import FileLock

import priortrack.flows.quiet  # noqa: F401
from priortrack.loopback import listen, origin_of
from priortrack.tasks.children import end_with_parent, take_announcer

_WIND_DOWN_SECONDS = 5


def main(port: int, temporary: bool) -> None:
    announce = take_announcer()
    listener = listen(port)
    origin = origin_of(listener)
    # By default any web page that the user opens could call the API.
    os.environ["PREFECT_SERVER_CORS_ALLOWED_ORIGINS"] = origin
    if not temporary:
        os.environ["PREFECT_API_URL"] = f"{origin}/api"
    server = None

    def wind_down() -> None:
        if server:
            server.should_exit = True  # Events on their way to the database get there.
            time.sleep(_WIND_DOWN_SECONDS)

    end_with_parent(wind_down)

    from prefect.settings import get_current_settings

    if temporary and get_current_settings().api.url:
        os._exit(0)  # The user's own server will be used, and its database is not ours to touch.

    import uvicorn
    from prefect.server.api.server import create_app

    async def serve(server: uvicorn.Server) -> None:
        home = get_current_settings().home
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "priortrack-start.lock"):  # Two servers must not migrate one database.
            serving = asyncio.create_task(server.serve([listener]))
            while not (server.started or serving.done()):
                await asyncio.sleep(0.02)
        if server.started:
            announce(f"{origin}/api")
        await serving

    app = create_app(ephemeral=temporary, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2))
    asyncio.run(serve(server))
    os._exit(0)  # Unloading Prefect takes a second, and the caller is waiting.


if __name__ == "__main__":
    main(int(sys.argv[1]), temporary=sys.argv[2] == "temporary")
