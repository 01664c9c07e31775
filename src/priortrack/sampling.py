"""Choosing descriptors without repeats, as evenly across classes as their supply allows."""

import numpy as np


def even_quotas(supply: np.ndarray, wanted: int) -> np.ndarray:
    """How many to take from each class: what small classes lack, the others make up equally."""
    quotas = np.zeros_like(supply)
    left = min(wanted, int(supply.sum()))
    for done, index in enumerate(np.argsort(supply, kind="stable")):
        quotas[index] = min(supply[index], left // (len(supply) - done))
        left -= quotas[index]
    return quotas


def draw_counts(supply: np.ndarray, labels: np.ndarray, wanted: int, seed: int) -> np.ndarray:
    """How many to take from each region, given its supply and its class number.

    Within a class, every descriptor has the same chance.
    """
    random = np.random.default_rng([seed, 3])
    counts = np.zeros_like(supply)
    class_supply = np.bincount(labels, supply).astype(np.int64)
    for label, quota in enumerate(even_quotas(class_supply, wanted)):
        members = np.flatnonzero(labels == label)
        drawn = random.choice(class_supply[label], quota, replace=False, shuffle=False)
        owners = np.searchsorted(np.cumsum(supply[members]), drawn, side="right")
        counts[members] = np.bincount(owners, minlength=len(members))
    return counts
