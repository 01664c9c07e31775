"""A sweep whose runs are all cached, with its report, as a whole command."""

import shutil
from pathlib import Path

from common import DATA, priortrack_command, show, timed
from services import dask_cluster, prefect_server


class Drifting:
    """It costs nothing and soon loses its target, so every run has a failure to picture."""

    def __init__(self, lambda1=0, lambda2=0, r=0):
        self.step = lambda1 + r, lambda2

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        x, y, w, h = self.box
        self.box = x + self.step[0], y + self.step[1], w, h
        return self.box


def measure(store: Path, scheduler: str) -> list[dict]:
    grid = "--grid=lambda1=1,2", "--grid=lambda2=1,2"
    line = "sweep", DATA / "sequences", "--tracker=cached_sweep:Drifting", *grid, "--store", store

    def run(*args) -> tuple[float, dict]:
        return timed(priortrack_command, *args, cwd=Path(__file__).parent)

    run(*line, "--scheduler", scheduler)
    times = {"the same sweep again": [], "with no record of it yet": [], "priortrack report": []}
    for _ in range(3):
        times["the same sweep again"].append(run(*line))
        shutil.rmtree(store / "entries" / "experiment")
        times["with no record of it yet"].append(run(*line))
        times["priortrack report"].append(run("report", "--store", store, f"--out={store}.html"))
    size = Path(f"{store}.html").stat().st_size / 1e6
    return [
        {"command": name, "seconds": min(seconds for seconds, _ in found), "report, MB": size}
        for name, found in times.items()
    ]


if __name__ == "__main__":
    with prefect_server() as scratch, dask_cluster(2) as address:
        show(measure(Path(scratch, "store"), address))
