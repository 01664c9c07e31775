"""How long a flow with work to do takes to start it, against a bare Prefect flow's body."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import show
from services import dask_cluster, prefect_server
from tiny_runs import write_dataset

N_WORKERS = 2
BARE = """
import prefect
from clocked import note_time

prefect.flow(note_time)()
"""
CLOCKED = """
import time

def note_time():
    with open({log!r}, "a") as log:
        print(time.time(), file=log)

class Tracker:
    def init(self, frame, box):
        note_time()

    def update(self, frame):
        return None
"""


def measure(line: list, scratch: Path) -> tuple[float, float]:
    """Seconds from the start of a process to its first work, and to its end."""
    (scratch / "log").write_text("")
    env = {**os.environ, "PYTHONPATH": str(scratch)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # As installed, priortrack is compiled like Prefect.
    start = time.time()
    subprocess.run(line, cwd=scratch, env=env, check=True, capture_output=True)
    return min(map(float, (scratch / "log").read_text().split())) - start, time.time() - start


def main(n_repeats: int) -> None:
    import priortrack.flows.quiet  # noqa: F401  The bare flow sends no telemetry either.

    with prefect_server() as folder, dask_cluster(N_WORKERS) as scheduler:
        scratch = Path(folder)
        write_dataset(scratch / "data")
        (scratch / "clocked.py").write_text(CLOCKED.format(log=str(scratch / "log")))
        evaluate = [Path(sys.executable).with_name("priortrack"), "evaluate", "data"]
        evaluate += ["--tracker", "clocked:Tracker", "--sequences", "0,1", "--seeds"]
        times = {"bare Prefect flow": [], "on a running cluster": [], "with its own cluster": []}
        for repeat in range(n_repeats + 1):  # In turn, so that all meet the same load.
            lines = (
                [sys.executable, "-c", BARE],
                [*evaluate, str(2 * repeat), "--scheduler", scheduler],
                [*evaluate, str(2 * repeat + 1), "--workers", str(N_WORKERS)],
            )
            for found, line in zip(times.values(), lines, strict=True):
                found.append(measure(line, scratch))
    # The first round warms the server and the file cache.
    medians = {n: list(map(statistics.median, zip(*t[1:], strict=True))) for n, t in times.items()}
    bare = medians["bare Prefect flow"][0]
    show(
        [
            {"flow": name, "to the work, s": first, "ratio": first / bare, "to the end, s": last}
            for name, (first, last) in medians.items()
        ]
    )


if __name__ == "__main__":
    os.environ["PRIORTRACK_STORE"] = "store"  # In the scratch folder, where the commands run.
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
