"""The evaluate flow: trackers x sequences x seeds."""

from pathlib import Path
from typing import Any

from priortrack.flows.conducting import Conductor
from priortrack.tables import score_table
from priortrack.tasks.grid import expand
from priortrack.tasks.lists import listed
from priortrack.trackers.registry import DEFAULT_TRACKER


def evaluate(
    dataset: str | Path,
    tracker: str | list[str] = DEFAULT_TRACKER,
    *,
    settings: dict[str, Any] | None = None,
    prior: str | Path | None = None,
    seeds: int | str | list[int] = 0,
    protocol: str = "ope",
    sequences: str | list[str] | None = None,
    results: str | Path | None = None,
    report: str | Path | None = None,
    dry_run: bool = False,
    store: str | Path | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Run and score trackers on a dataset, computing only what the store lacks.

    Returns what `priortrack evaluate --json` prints. If a sequence or a run fails, the rest
    finish, and `IncompleteError` carries that result. The report is kept in the store, unless
    `report` names an HTML file for it.
    """
    parameters = dict(locals())
    configurations = expand(listed(tracker), settings or {}, {}, prior, learns_priors=False)
    conductor = Conductor("evaluate", parameters, configurations)

    def present(rows: list[dict[str, Any]]) -> dict[str, Any]:
        trackers = {row["tracker"]: row for row in rows}
        conductor.request.table("scores", score_table(trackers))
        return {"trackers": trackers}

    return conductor.plan() if dry_run else conductor.conduct(present)
