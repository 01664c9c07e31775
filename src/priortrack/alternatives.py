"""The dictionaries that the paper compares with its learned one: random, k-means and PCA."""

import warnings

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

from priortrack.settings import DictionarySettings


def fit_alternative(
    descriptors: np.ndarray, settings: DictionarySettings
) -> tuple[np.ndarray, np.ndarray]:
    """The atoms, and the mean that is taken from a descriptor before it is coded."""
    # The held-out rows may have left fewer than there are atoms.
    descriptors = np.resize(
        descriptors, (max(len(descriptors), settings.n_atoms), descriptors.shape[1])
    )
    size, random = descriptors.shape[1], np.random.default_rng([settings.seed, 2])
    mean, state = np.zeros(size), int(random.integers(2**31))
    # Their last bits depend on the number of threads, and repeated descriptors are no fault.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        if settings.method == "random":
            atoms = random.standard_normal((settings.n_atoms, size))
            atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
        elif settings.method == "kmeans":
            model = MiniBatchKMeans(settings.n_atoms, batch_size=8192, random_state=state)
            atoms = model.fit(descriptors).cluster_centers_
        else:
            model = PCA(min(settings.n_atoms, size), random_state=state).fit(descriptors)
            atoms, mean = model.components_, model.mean_
    return np.ascontiguousarray(atoms, np.float32), mean.astype(np.float32)
