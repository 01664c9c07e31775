"""From the scores of sequences and seeds to figures that can be published."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from priortrack.metrics import Scores, mean_scores

_RESAMPLES = 10_000


def summarise(
    by_sequence: Mapping[str, Sequence[Scores]], is_complete: bool = True
) -> dict[str, Any]:
    """Means over sequences and seeds, given each sequence's scores for the same seeds.

    If sequences are missing, the means are None, and those of the rest stand under `partial`.
    """
    means = {name: over_seeds(seeds) for name, seeds in by_sequence.items()}
    sequences = {name: scores.summary() for name, scores in means.items()}
    figures = _figures(by_sequence, list(means.values())) if means else None
    if is_complete and figures:
        return {"complete": True, **figures, "sequences": sequences}
    withheld = dict.fromkeys([*Scores.FIGURES, "auc_interval", "auc_seed_sd"])
    return {"complete": False, **withheld, "partial": figures, "sequences": sequences}


def over_seeds(seeds: Sequence[Scores]) -> Scores:
    return seeds[0] if len(seeds) == 1 else mean_scores(seeds, count=np.max)


def bootstrap_interval(values: Sequence[float]) -> list[float] | None:
    """The 95 % percentile interval of the mean, resampling sequences. One sequence has none."""
    if len(values) < 2:
        return None
    return np.quantile(np.einsum("ij,j", _weights(len(values)), values), [0.025, 0.975]).tolist()


def paired_difference(first: Sequence[float], second: Sequence[float]) -> dict[str, Any]:
    """Whether two trackers differ, from their scores on the same sequences.

    The test swaps the two on every subset of the sequences, or on 10,000 at random. The interval
    holds the shifts that it would not reject, which are bounded by the subsets' means (Hartigan).
    Under six sequences, no result is rare enough to reject any, and there is no interval.
    """
    differences = np.subtract(first, second)
    count = len(differences)
    if 2**count <= _RESAMPLES:
        subsets = np.arange(2**count)[:, None] >> np.arange(count) & 1
    else:
        subsets = np.random.default_rng(0).integers(0, 2, (_RESAMPLES, count), np.int8)
        subsets[0] = 0  # What was seen counts as one of them.
    sums, sizes = np.einsum("ij,j", subsets, differences).round(12), subsets.sum(axis=1)
    p = min(1.0, 2 * float(min(np.mean(sums <= 0), np.mean(sums >= 0))))
    means = np.sort(sums[sizes > 0] / sizes[sizes > 0])
    n_cut = len(subsets) // 40 - int(np.sum(sizes == 0))
    return {
        "difference": float(differences.mean()),
        "interval": [means[n_cut], means[-1 - n_cut]] if n_cut >= 0 else None,
        "p": p,
        "differ": p <= 0.05,
        "n_ahead": int(np.sum(differences > 1e-12)),
        "n_behind": int(np.sum(differences < -1e-12)),
    }


def ranking_auc(row: Mapping[str, Any]) -> float:
    return row.get("chosen_on", row)["auc"] or 0


def rank_order(row: Mapping[str, Any]) -> tuple[bool, float]:
    """Sorts the best row first, and unfinished ones last."""
    return not row["complete"], -ranking_auc(row)


def _figures(by_sequence: Mapping[str, Sequence[Scores]], means: list[Scores]) -> dict[str, Any]:
    by_seed = np.mean([[scores.auc for scores in seeds] for seeds in by_sequence.values()], axis=0)
    return {
        **mean_scores(means).summary(),
        "n_sequences": len(means),
        "auc_interval": bootstrap_interval([scores.auc for scores in means]),
        "auc_seed_sd": float(by_seed.std(ddof=1)) if len(by_seed) > 1 else None,
    }


@functools.lru_cache(maxsize=4)
def _weights(count: int) -> np.ndarray:
    """The same resamples for every tracker and every run, so that intervals repeat."""
    return (
        np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES) / count
    )
