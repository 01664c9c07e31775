"""A Prefect server on loopback with the three flows deployed on it."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from priortrack.files import full_path
from priortrack.flows.services import check_cluster
from priortrack.loopback import listen
from priortrack.photos import find_regions
from priortrack.storage.store import Store
from priortrack.tasks.children import Child, child_process


@contextlib.contextmanager
def serving(
    port: int, images: Sequence[str], store: str | None, scheduler: str | None, workers: int | None
) -> Iterator[tuple[str, list[Child]]]:
    """Gives the API's URL and the processes, once runs can be scheduled."""
    roots = [full_path(root) for root in images]
    # A mistake shows now, and not in the first run.
    if roots:
        find_regions(roots)
    check_cluster(scheduler, workers)
    listen(port).close()

    where: dict[str, Any] = {
        "store": Store(store).location,
        "scheduler": scheduler,
        "workers": workers,
    }
    learning = {**where, "images": list(map(str, roots)) or None}
    defaults = json.dumps({"learn-prior": learning, "evaluate": where, "sweep": where})
    with child_process("priortrack.flows.local_server", str(port), "lasting") as server:
        url = server.address()
        with child_process(
            "priortrack.flows.local_runner", defaults, env={"PREFECT_API_URL": url}
        ) as runner:
            runner.address()
            yield url, [server, runner]
