"""A Prefect server on loopback, run as a child process."""

import asyncio
import os
import socket
import sys
import threading

from filelock import FileLock

import priortrack.flows.quiet  # noqa: F401
from priortrack.tasks.children import kill_own_family, take_announcer, wait_for_parent


def main(port: int, temporary: bool) -> None:
    announce = take_announcer()
    listener = socket.create_server(("127.0.0.1", port))
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    # By default any web page that the user opens could call the API.
    os.environ["PREFECT_SERVER_CORS_ALLOWED_ORIGINS"] = origin
    os.environ["PREFECT_API_URL"] = f"{origin}/api"
    server = None

    def stop_with_parent() -> None:
        wait_for_parent()
        if server and server.started:
            server.should_exit = True  # Events on their way to the database get there.
        else:
            kill_own_family()

    threading.Thread(target=stop_with_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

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
