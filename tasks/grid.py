"""From trackers, settings and a grid to the checked list of configurations to run."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from priortrack.errors import InputError
from priortrack.identity.hashes import digest
from priortrack.redaction import Redactor
from priortrack.settings import PriorSettings, check_names
from priortrack.tasks.lists import listed
from priortrack.trackers.registry import TrackerSpec, check_tracker, setting_names

MAX_CONFIGURATIONS = 100_000
MAX_RUNS = 10_000_000  # A flow keeps a few hundred bytes for each.
# The settings of a prior that is learned from `--images`, by the names that they have in a grid.
PRIOR_SETTINGS = {
    ("prior_seed" if name == "seed" else name): name for name in PriorSettings.names()
}


@dataclass(frozen=True, slots=True)
class Configuration:
    """One row of the table: a tracker at one point of the grid."""

    spec: TrackerSpec
    point: dict[str, Any]  # the grid's values that bear on this tracker
    prior: PriorSettings | str | None  # one to learn; a name or a file; the packaged one

    @property
    def label(self) -> str:
        return " ".join(
            [self.spec.name, *(f"{name}={value}" for name, value in self.point.items())]
        )


def expand(
    trackers: Sequence[str],
    settings: Mapping[str, Any],
    grid: Mapping[str, Any],
    prior: str | Path | None,
    learns_priors: bool,
) -> list[Configuration]:
    """Each tracker takes the settings that it has. Every value of every point is checked."""
    trackers = list(dict.fromkeys(map(check_tracker, trackers)))
    axes = {name: listed(values) for name, values in grid.items()}
    _check_axes(trackers, settings, axes, learns_priors, prior)
    configurations: dict[str, Configuration] = {}
    for tracker in trackers:
        named, takes_any = setting_names(tracker)
        for values in itertools.product(*axes.values()):
            point = dict(zip(axes, values, strict=True))
            given = {**settings, **point}
            of_prior = {
                name
                for name in given
                if name == "prior" or (learns_priors and name in PRIOR_SETTINGS)
            }
            own = {
                name: value
                for name, value in given.items()
                if name not in of_prior and (takes_any or name in named)
            }
            spec = TrackerSpec.of(tracker, own)
            choice = _prior_of(given, prior, learns_priors)
            checked = {**own, **spec.settings}
            if spec.uses_prior:
                checked |= {
                    name: getattr(choice, PRIOR_SETTINGS.get(name, ""), choice) for name in of_prior
                }
            made = Configuration(
                spec,
                {name: checked[name] for name in point if name in checked},
                choice if spec.uses_prior else None,
            )
            configurations.setdefault(digest([tracker, spec.settings, repr(made.prior)]), made)
    if (prior or learns_priors or "prior" in {*settings, *axes}) and not any(
        c.spec.uses_prior for c in configurations.values()
    ):
        raise InputError(f"{', '.join(trackers)} uses no prior: leave out --prior and --images")
    return list(configurations.values())


def redactor_for(configurations: Iterable[Configuration]) -> Redactor:
    """Only a user's tracker can have a credential among its settings."""
    return Redactor([c.spec.settings for c in configurations if not c.spec.is_built_in])


def check_run_count(n_configurations: int, n_seeds: int, n_starts: int) -> None:
    if (n_runs := n_configurations * n_seeds * n_starts) > MAX_RUNS:
        raise InputError(
            f"{n_runs:,} runs are over the limit of {MAX_RUNS:,}: "
            "split the grid, the seeds or the sequences"
        )


def _prior_of(
    given: Mapping[str, Any], prior: str | Path | None, learns_priors: bool
) -> PriorSettings | str | None:
    if learns_priors:
        return PriorSettings.of(
            {PRIOR_SETTINGS[name]: given[name] for name in given if name in PRIOR_SETTINGS}
        )
    choice = given.get("prior", prior)
    # A Path is always a file, and the text of one might be a stored name.
    return str(choice.absolute()) if isinstance(choice, Path) else choice and str(choice)


def _check_axes(
    trackers: list[str],
    settings: Mapping[str, Any],
    axes: dict[str, list[Any]],
    learns_priors: bool,
    prior: str | Path | None,
) -> None:
    if not trackers:
        raise InputError("no tracker was given: name one with --tracker")
    size = len(trackers) * math.prod(map(len, axes.values()))
    if size > MAX_CONFIGURATIONS:
        shown = f"{size:,}" if size < 10**15 else "countless"
        raise InputError(
            f"the grid has {shown} points, over the limit of {MAX_CONFIGURATIONS:,}: split it"
        )
    for name, values in axes.items():
        if not values:
            raise InputError(f"the grid has no values for {name}: write {name}=A,B,...")
        if name in settings:
            raise InputError(f"{name} is both fixed and in the grid: keep one")
    given = {**settings, **axes}
    if sum([bool(prior), "prior" in given, learns_priors]) > 1:
        raise InputError("choose the prior one way: --prior, a grid over prior, or --images")
    if "tracker" in given:
        raise InputError("tracker is not a setting: repeat --tracker")
    if {"seed", "seeds"} & set(given):
        raise InputError("seed is not a setting: give --seeds, or prior_seed for the prior's")
    known, open_ended = zip(*map(setting_names, trackers), strict=True)
    names = ["prior", *itertools.chain(*known)]
    if not any(open_ended):
        check_names(given, [*names, *PRIOR_SETTINGS])
        if not learns_priors and (stray := [n for n in given if n not in names]):
            raise InputError(f"{stray[0]} is a setting of the prior: it needs `sweep --images`")
