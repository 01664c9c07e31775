"""The sweep flow: an evaluation at every point of a grid, ranked."""

from pathlib import Path
from typing import Any

from priortrack.datasets import choose_folders
from priortrack.errors import InputError
from priortrack.flows.conducting import Conductor
from priortrack.flows.sweep_files import with_file
from priortrack.summary import rank_order
from priortrack.tables import ranking_table
from priortrack.tasks.clips import Clip
from priortrack.tasks.grid import expand
from priortrack.tasks.lists import listed, names_in
from priortrack.tasks.prior_recipes import Photos
from priortrack.trackers.registry import DEFAULT_TRACKER

_DEFAULTS = {"tracker": DEFAULT_TRACKER, "seeds": 0, "protocol": "ope"}


def sweep(
    dataset: str | Path | None = None,
    tracker: str | list[str] | None = None,
    *,
    grid: dict[str, Any] | None = None,
    config: str | Path | None = None,
    settings: dict[str, Any] | None = None,
    prior: str | Path | None = None,
    images: list[str | Path] | None = None,
    classes: str | Path | None = None,
    seeds: int | str | list[int] | None = None,
    protocol: str | None = None,
    sequences: str | list[str] | None = None,
    choose_on: str | list[str] | None = None,
    results: str | Path | None = None,
    report: str | Path | None = None,
    dry_run: bool = False,
    store: str | Path | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Evaluate every point of `grid`, which gives each setting's values, and rank them by AUC.

    Parameters are laid over those of the TOML file `config`. With `choose_on`, the ranking uses
    those sequences alone, and the rest give each point's `held_out` figures. Returns what
    `priortrack sweep --json` prints, and fails as `evaluate` does.
    """
    given = with_file(dict(locals()), _DEFAULTS)
    if not given["dataset"]:
        raise InputError("no dataset was given: name a folder of sequences")
    if not given["grid"]:
        raise InputError("no grid was given: add --grid KEY=A,B,... or --config, or use evaluate")
    if given["classes"] and not given["images"]:
        raise InputError("--classes chooses among the photos of --images: give those too")
    trackers, learns_priors = listed(given["tracker"]), bool(given["images"])
    configurations = expand(
        trackers, given["settings"], given["grid"], given["prior"], learns_priors
    )
    photos = Photos.find(given["images"], given["classes"]) if learns_priors else None
    conductor = Conductor("sweep", given, configurations, photos)
    chosen_on = (
        _choose(conductor.experiment.clips, given["choose_on"]) if given["choose_on"] else None
    )

    def present(rows: list[dict[str, Any]]) -> dict[str, Any]:
        ranking = sorted(rows, key=rank_order)
        conductor.request.table("ranking", ranking_table(ranking))
        return {
            "chosen_on": sorted(chosen_on) if chosen_on else None,
            "best": ranking[0] if all(row["complete"] for row in rows) else None,
            "ranking": ranking,
        }

    return conductor.plan() if dry_run else conductor.conduct(present, chosen_on)


def _choose(clips: list[Clip], choice: str | list[str]) -> set[str]:
    """The clips to choose on, by name. A video's targets stay together: they share frames."""
    folders = list(dict.fromkeys(clip.folder for clip in clips))
    names = names_in(choice)
    chosen = folders[::2] if names == ["half"] else choose_folders(folders, names)
    if len(chosen) in (0, len(folders)):
        raise InputError("--choose-on must leave sequences on both sides: name fewer, or add more")
    return {clip.name for clip in clips if clip.folder in chosen}
