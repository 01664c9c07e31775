"""The learn-prior flow on descriptors from video frames: how time and memory grow, and workers."""

from common import DATA, peak_megabytes, show, timed

# isort: split
import psutil
from services import dask_cluster, prefect_server

from priortrack.flows import learn_prior

rows = []
with prefect_server() as scratch:
    others = set(psutil.Process().children(recursive=True))
    for n_workers, counts in (1, [20_000, 200_000, 2_000_000]), (2, [2_000_000]):
        with dask_cluster(n_workers) as scheduler:
            where = {"store": f"{scratch}/store-{n_workers}", "scheduler": scheduler}
            learn_prior([DATA / "prior"], n_atoms=16, n_descriptors=10_000, **where)  # Start-up.
            cluster = set(psutil.Process().children(recursive=True)) - others
            for count in counts:
                seconds, made = timed(
                    learn_prior, [DATA / "sequences"], n_descriptors=count, **where
                )
                rows.append(
                    {
                        "workers": n_workers,
                        "descriptors": f"{made['n_descriptors']:,}",
                        "seconds": seconds,
                        "a worker's peak, MB": max(peak_megabytes(p.pid) for p in cluster),
                        "the client's": peak_megabytes(),
                        "prior": made["key"][:12],
                    }
                )
show(rows)
print(f"{rows[-2]['seconds'] / rows[-1]['seconds']:.2f} times as fast on two workers")
