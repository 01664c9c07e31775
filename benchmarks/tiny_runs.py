"""What a run costs beyond its tracker: sweeps of 1,000 and 10,000 runs that do next to nothing."""

import multiprocessing
import sys
import time
from pathlib import Path

N_WORKERS, N_SEQUENCES = 2, 10


class Still:
    def __init__(self, number=0):
        self.number = number

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        return self.box


def write_dataset(folder: Path) -> None:
    import cv2
    import numpy as np

    for number in range(N_SEQUENCES):
        (images := folder / str(number) / "img").mkdir(parents=True)
        for frame in range(2):
            cv2.imwrite(str(images / f"{frame}.png"), np.full((32, 32), number, np.uint8))
        (images.parent / "groundtruth_rect.txt").write_text("5,5,10,10\n" * 2)


def measure(n_runs: int, scratch: str, scheduler: str) -> dict:
    """Run in a process of its own, so that the peak memory is this client's."""
    from common import peak_megabytes
    from distributed import Client

    from priortrack.flows import sweep

    def run(n_runs: int, store: str) -> dict:
        grid = {"number": list(range(n_runs // N_SEQUENCES))}
        return sweep(
            f"{scratch}/data", "tiny_runs:Still", grid=grid, store=store, scheduler=scheduler
        )

    with Client(scheduler, set_as_default=False) as client:

        def clocks() -> list[float]:
            workers = sum(client.run(time.process_time).values())
            return [
                time.time(),
                time.process_time(),
                client.run_on_scheduler(time.process_time),
                workers,
            ]

        run(20, f"{scratch}/start-up-{n_runs}")
        before = clocks()
        result = run(n_runs, f"{scratch}/store-{n_runs}")
        spent = [(end - start) / n_runs * 1e3 for start, end in zip(before, clocks(), strict=True)]
    names = "wall, ms", "client CPU, ms", "scheduler CPU, ms", "worker CPU, ms"
    runs = result["stages"]["by_kind"]["track"]["computed"]
    return {"runs": runs, **dict(zip(names, spent, strict=True)), "client MB": peak_megabytes()}


if __name__ == "__main__":
    from common import show
    from services import dask_cluster, prefect_server

    with prefect_server() as scratch, dask_cluster(N_WORKERS) as scheduler:
        write_dataset(Path(scratch, "data"))
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            sizes = list(map(int, sys.argv[1:])) or [1_000, 10_000]
            show([pool.apply(measure, (n_runs, scratch, scheduler)) for n_runs in sizes])
