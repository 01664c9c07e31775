"""The codes stage: every stored descriptor's code, and how much each class uses each atom."""

import functools
import operator
from typing import Any

import numpy as np
from scipy import sparse

from priortrack.batches import BLOCK_ROWS
from priortrack.encoders import encoder_for
from priortrack.prior import class_shares
from priortrack.settings import PriorSettings
from priortrack.storage.arrays import encode_arrays, read_array, sparse_arrays
from priortrack.storage.entries import Entry, Files
from priortrack.storage.priors import read_prior
from priortrack.storage.store import Store
from priortrack.tasks.cluster import Cluster
from priortrack.tasks.prior_recipes import PriorRecipes

_PART_ROWS = 8 * BLOCK_ROWS


def code_descriptors(
    recipes: PriorRecipes, store: Store, cluster: Cluster, descriptors: Entry, dictionary: Entry
) -> Entry:
    n_rows, folder = descriptors.info["n_descriptors"], store.new_folder("codes")
    code = functools.partial(
        _code_part, store, folder, descriptors.key, dictionary, recipes.settings
    )
    parts = cluster.map(
        code, [slice(n, n + _PART_ROWS) for n in range(0, n_rows, _PART_ROWS)], "coding"
    )
    written, usages, sizes = zip(*parts, strict=True)
    sampled = [descriptors.info["counts"][name]["sampled"] for name in descriptors.info["classes"]]
    shares = class_shares(functools.reduce(operator.add, usages).toarray(), np.array(sampled))
    files = store.write_files(folder, encode_arrays({"class_shares": shares}))
    files |= {name: record for part in written for name, record in part.items()}
    info = {"n_parts": len(parts), "mean_active_atoms": sum(sizes) / n_rows}
    return store.publish(recipes.codes, info, folder, files)


def _code_part(
    store: Store, folder: str, key: str, dictionary: Entry, settings: PriorSettings, rows: slice
) -> tuple[Files, Any, int]:
    descriptors = store.require("descriptors", key)
    coder = encoder_for(read_prior(store, dictionary), settings.beta, 0, settings.solver)
    codes = coder.encode(read_array(store, descriptors, "descriptors", rows))
    labels = read_array(store, descriptors, "labels", rows)
    shape = len(labels), len(descriptors.info["classes"])
    membership = sparse.csr_matrix(
        (np.ones(len(labels)), labels, np.arange(len(labels) + 1)), shape
    )
    arrays = sparse_arrays(f"part-{rows.start // _PART_ROWS}", codes)
    return store.write_files(folder, encode_arrays(arrays)), abs(codes).T @ membership, codes.nnz
