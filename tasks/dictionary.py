"""The dictionary stage: the library's learner, with its calls sent to the workers."""

import collections
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from distributed import Future

from priortrack.dictionary import Dictionary, Runner, fit_dictionary
from priortrack.prior import Prior
from priortrack.progress import progress_bar
from priortrack.storage.arrays import StoredRows, publish_arrays
from priortrack.storage.entries import Entry, Recipe
from priortrack.storage.store import Store
from priortrack.tasks.cluster import Cluster
from priortrack.tasks.prior_recipes import PriorRecipes


class _ClusterRunner(Runner):
    """Atoms and sums travel between workers; the client holds only their futures."""

    def __init__(self, cluster: Cluster, progress: Any) -> None:
        self._cluster, self._progress = cluster, progress
        self._workers = sorted(cluster.client.nthreads())
        self._unfinished: collections.deque[Future[Any]] = collections.deque()

    def submit(self, function: Callable[..., Any], *args: Any, slot: int = 0) -> Future[Any]:
        # Left to itself, Dask would queue every shard on the worker that holds the atoms.
        worker = self._workers[slot % len(self._workers)] if self._workers else None
        placement = {"workers": worker, "allow_other_workers": True} if worker else {}
        return self._cluster.submit(function, *args, **placement)

    def step_submitted(self, handle: Future[Any], n_steps: int) -> None:
        """Stay one step ahead of the workers, so that they never wait for the client."""
        self._progress.total = n_steps
        self._unfinished.append(handle)
        if len(self._unfinished) > 1:
            if error := self._unfinished.popleft().exception():
                raise error
            self._progress.update()
            self._workers = sorted(self._cluster.client.nthreads())


def learn_atoms(recipes: PriorRecipes, store: Store, cluster: Cluster, descriptors: Entry) -> Entry:
    n_rows = descriptors.info["n_descriptors"]
    rows = StoredRows(store, descriptors.kind, descriptors.key, "descriptors", n_rows)
    with progress_bar("learning", "steps") as progress:
        learned = fit_dictionary(rows, recipes.settings, _ClusterRunner(cluster, progress))
        entry: Entry = cluster.submit(_publish, store, recipes.dictionary, learned).result()
        progress.update()
    cluster.client.run(StoredRows.release, on_error="ignore")
    return entry


def _publish(store: Store, recipe: Recipe, learned: Dictionary) -> Entry:
    info = {**dataclasses.asdict(learned), "method": recipe.inputs["method"]}
    atoms, mean = info.pop("atoms"), info.pop("mean")
    arrays = {
        "atoms": atoms,
        "mean": np.zeros(atoms.shape[1], np.float32) if mean is None else mean,
    }
    return publish_arrays(
        store, recipe, arrays, {**info, "fingerprint": Prior.of(info, arrays).fingerprint}
    )
