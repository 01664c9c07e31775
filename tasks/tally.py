"""Counting the stages that were computed and those that were found in the store."""

from typing import Any

from priortrack.identity.versions import STAGE_VERSIONS
from priortrack.storage.entries import Recipe


class Tally:
    """Each stage counts once, however many others need it."""

    def __init__(self) -> None:
        self._counts = {kind: {"computed": 0, "reused": 0} for kind in STAGE_VERSIONS}
        self._outcomes: dict[int, str] = {}

    def computed(self, recipe: Recipe) -> None:
        if self._outcomes.get(recipe.short_key) == "reused":  # It proved damaged when it was read.
            self._counts[recipe.kind][self._outcomes.pop(recipe.short_key)] -= 1
        self._count(recipe, "computed")

    def reused(self, recipe: Recipe) -> None:
        self._count(recipe, "reused")

    def n_reused(self, kind: str) -> int:
        return self._counts[kind]["reused"]

    def summary(self) -> dict[str, Any]:
        totals = {
            outcome: sum(counts[outcome] for counts in self._counts.values())
            for outcome in ("computed", "reused")
        }
        return {**totals, "by_kind": {kind: dict(counts) for kind, counts in self._counts.items()}}

    def _count(self, recipe: Recipe, outcome: str) -> None:
        if recipe.short_key not in self._outcomes:
            self._outcomes[recipe.short_key] = outcome
            self._counts[recipe.kind][outcome] += 1
