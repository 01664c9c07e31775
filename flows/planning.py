"""A dry run: what an experiment has cached, and what it would compute."""

from collections.abc import Collection
from typing import Any

from priortrack.tasks.experiment import Atoms, Experiment
from priortrack.tasks.prior_recipes import PriorRecipes


def plan(
    experiment: Experiment, to_learn: Collection[PriorRecipes], is_scored: bool
) -> dict[str, Any]:
    store, tally = experiment.store, experiment.tally
    to_run: dict[str, set[str]] = {"descriptors": set(), "dictionary": set()}
    for recipes in to_learn:
        if entry := store.find(recipes.dictionary):
            tally.reused(recipes.dictionary)
            experiment.atoms[recipes.settings] = Atoms.of_dictionary(entry)
            continue
        to_run["dictionary"].add(recipes.dictionary.key)
        if store.find(recipes.descriptors):
            tally.reused(recipes.descriptors)
        else:
            to_run["descriptors"].add(recipes.descriptors.key)
    runs = experiment.missing_runs()
    counts = {kind: len(keys) for kind, keys in to_run.items()} | {"track": len(runs)}
    if is_scored:
        n_unscored = sum(1 for _ in experiment.missing_scores())
        counts["score"] = len({unit for unit, _ in runs}) + n_unscored
    return {
        "plan": {kind: {"cached": tally.n_reused(kind), "to_run": n} for kind, n in counts.items()},
        "frames_to_track": sum(experiment.length(*run) for run in runs),
    }
