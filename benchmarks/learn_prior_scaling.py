"""The learn-prior flow on 2,000,000 descriptors from video frames: two workers against one."""

from common import DATA, show, timed

# isort: split
from services import dask_cluster, prefect_server

from priortrack.flows import learn_prior

rows = []
with prefect_server() as scratch:
    for n_workers in 1, 2:
        with dask_cluster(n_workers) as scheduler:
            where = {"store": f"{scratch}/store-{n_workers}", "scheduler": scheduler}
            learn_prior([DATA / "prior"], n_atoms=16, n_descriptors=50_000, **where)  # Start-up.
            seconds, result = timed(
                learn_prior, [DATA / "sequences"], n_descriptors=2_000_000, **where
            )
        taken = {"descriptors": result["n_descriptors"], "prior": result["key"][:12]}
        rows.append({"workers": n_workers, "seconds": seconds, **taken})
show(rows)
print(f"{rows[0]['seconds'] / rows[1]['seconds']:.2f} times as fast on two workers")
