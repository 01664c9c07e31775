"""An experiment's stored scores as rows of figures."""

from typing import Any

from priortrack.metrics import Scores
from priortrack.settings import PriorSettings
from priortrack.summary import summarise
from priortrack.tasks.experiment import Experiment


def result_row(
    experiment: Experiment, number: int, n_unreadable: int, chosen_on: set[str] | None
) -> dict[str, Any]:
    """One configuration's figures. With `chosen_on`, also those of each part of the sequences."""
    configuration, units = experiment.configurations[number], list(experiment.units(number))
    by_sequence: dict[str, list[Scores]] = {clip.name: [] for clip in experiment.clips}
    n_frames, seconds, hosts = 0, 0.0, set()
    stored = experiment.store.objects.map(experiment.stored, units)
    for unit, (tracks, score) in zip(units, stored, strict=True):
        if tracks and score:
            by_sequence[experiment.clips[unit.clip].name].append(Scores(**score.info))
            n_frames += sum(track.n_frames for track in tracks)
            seconds += sum(track.cpu_seconds for track in tracks)
            hosts |= {track.host for track in tracks}

    def figures(names: set[str]) -> dict[str, Any]:
        n_seeds = len(experiment.seeds_of(number))
        done = {
            n: seeds for n, seeds in by_sequence.items() if n in names and len(seeds) == n_seeds
        }
        return summarise(done, is_complete=len(done) == len(names) and not n_unreadable)

    prior = configuration.prior
    row = {
        "tracker": configuration.spec.name,
        "point": configuration.point,
        "settings": configuration.spec.settings,
        "prior": prior.as_dict() if isinstance(prior, PriorSettings) else prior,
        **figures(set(by_sequence)),
        "fps": n_frames / seconds if seconds else None,
        "timed_on": sorted(hosts),
    }
    if chosen_on:
        for part, names in ("chosen_on", chosen_on), ("held_out", set(by_sequence) - chosen_on):
            row[part] = {key: value for key, value in figures(names).items() if key != "sequences"}
    return row
