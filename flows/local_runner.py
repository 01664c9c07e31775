"""Registers the deployments and runs what is scheduled, as a child process."""

import asyncio
import json
import sys
from typing import Any

import priortrack.flows.quiet  # noqa: F401
from priortrack.tasks.children import end_with_parent, take_announcer


async def main(defaults: dict[str, dict[str, Any]]) -> None:
    announce = take_announcer()
    end_with_parent()

    from prefect.runner import Runner

    from priortrack.flows import deployed

    # One run fills a local cluster. Runs that join another's can go side by side.
    limit = 8 if defaults["sweep"]["scheduler"] else 1
    runner = Runner(
        "priortrack", query_seconds=1, prefetch_seconds=1, limit=limit, pause_on_shutdown=False
    )
    for name, parameters in defaults.items():
        attribute = name.replace("-", "_")
        deployment = await getattr(deployed, attribute).ato_deployment(name, parameters=parameters)
        deployment.entrypoint, deployment._path = f"{deployed.__name__}.{attribute}", None
        await runner.aadd_deployment(deployment)
    announce("ready")
    await runner.start()


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1])))
