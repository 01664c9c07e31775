"""An experiment's runs and scores: what identifies each, and which the store still lacks.

Runs are named by small tuples and made on demand, so that memory barely grows with their number.
"""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from priortrack.identity.hashes import digest
from priortrack.identity.trackers import TrackerIdentities
from priortrack.identity.versions import versions_of
from priortrack.storage.entries import Entry, Recipe
from priortrack.storage.store import Store
from priortrack.tasks.clips import Clip
from priortrack.tasks.grid import Configuration, check_run_count
from priortrack.tasks.runs import CODING_TRACKERS, Run
from priortrack.tasks.scores import Scoring
from priortrack.tasks.tally import Tally


class Unit(NamedTuple):
    """What is scored as one: a configuration and a clip, by their numbers, and a seed."""

    configuration: int
    clip: int
    seed: int


class Atoms(NamedTuple):
    """A prior as runs refer to it."""

    fingerprint: str
    kind: str
    key: str

    @classmethod
    def of_dictionary(cls, entry: Entry) -> "Atoms":
        return cls(entry.info["fingerprint"], entry.kind, entry.key)


class Track(NamedTuple):
    """What a flow needs of a stored track. It is kept, so that each is found and hashed once."""

    key: str
    content: str  # a hash of its files' hashes
    n_frames: int
    cpu_seconds: float
    host: str

    @classmethod
    def of(cls, entry: Entry) -> "Track":
        timing = entry.info["n_frames"], entry.info["cpu_seconds"], sys.intern(entry.made["host"])
        return cls(entry.key, digest(entry.files), *timing)


@dataclass
class Experiment:
    configurations: list[Configuration]
    clips: list[Clip]
    seeds: list[int]
    store: Store
    tally: Tally

    def __post_init__(self) -> None:
        n_starts = sum(len(clip.starts) for clip in self.clips)
        check_run_count(len(self.configurations), len(self.seeds), n_starts)
        self._identities = TrackerIdentities([c.spec for c in self.configurations])
        self.code = self._identities.code
        # By `Configuration.prior`. A dictionary that is not learned yet is missing from it.
        self.atoms: dict[Any, Atoms] = {}
        self._found: dict[tuple[Unit, int], Track] = {}

    def units(self, configuration: int | None = None) -> Iterator[Unit]:
        numbers = range(len(self.configurations)) if configuration is None else [configuration]
        for number, clip in itertools.product(numbers, range(len(self.clips))):
            yield from (Unit(number, clip, seed) for seed in self.seeds_of(number))

    def seeds_of(self, configuration: int) -> list[int]:
        return self.seeds if self.configurations[configuration].spec.uses_seed else self.seeds[:1]

    def missing_runs(self) -> list[tuple[Unit, int]]:
        """Each run that the store lacks, as its unit and its start's number, longest first."""
        missing: dict[Any, tuple[Unit, int]] = {}
        starts = ((u, n) for u in self.units() for n in range(len(self.clips[u.clip].starts)))
        unfound = (run for run in starts if run not in self._found)
        for run, recipe in self.store.objects.map(self._look_up, unfound):
            if recipe and run in self._found:
                self.tally.reused(recipe)
            else:
                missing.setdefault(recipe.short_key if recipe else run, run)
        return sorted(missing.values(), key=lambda run: -self.length(*run))

    def missing_scores(self) -> Iterator[Scoring]:
        """The scorings that the store lacks, of those units whose tracks are all there."""

        def look_up(unit: Unit) -> tuple[Unit, list[Track] | None, Entry | None]:
            return unit, *self.stored(unit)

        for unit, tracks, score in self.store.objects.map(look_up, self.units()):
            if tracks:
                clip, recipe = self.clips[unit.clip], self.score_recipe(unit, tracks)
                if score:
                    self.tally.reused(recipe)
                else:
                    keys = [track.key for track in tracks]
                    yield Scoring(recipe, keys, clip.starts, clip.truth, clip.absent)

    def stored(self, unit: Unit) -> tuple[list[Track] | None, Entry | None]:
        """A unit's tracks and its score."""
        tracks = self.tracks(unit)
        return tracks, self.store.find(self.score_recipe(unit, tracks)) if tracks else None

    def tracks(self, unit: Unit) -> list[Track] | None:
        """A unit's tracks, if all are there and sound."""
        runs = [(unit, start) for start in range(len(self.clips[unit.clip].starts))]
        for run in runs:
            if run not in self._found:
                self._look_up(run)
        tracks = [self._found[run] for run in runs if run in self._found]
        return tracks if len(tracks) == len(runs) else None

    def forget_tracks(self) -> None:
        """Look for each track afresh: one has proved damaged since it was found."""
        self._found.clear()

    def length(self, unit: Unit, start: int) -> int:
        clip = self.clips[unit.clip]
        return len(clip.footage) - clip.starts[start].frame

    def run(self, unit: Unit, start: int) -> Run:
        configuration, clip = self.configurations[unit.configuration], self.clips[unit.clip]
        spec, (frame, box) = configuration.spec, clip.starts[start]
        recipe = self._track_recipe(unit, start)
        assert recipe is not None
        atoms = self.atoms[configuration.prior][1:] if spec.uses_prior else None
        code = self.code.get(spec.name)
        return Run(recipe, spec, code, unit.seed, atoms, footage=clip.footage[frame:], box=box)

    def _look_up(self, run: tuple[Unit, int]) -> tuple[tuple[Unit, int], Recipe | None]:
        recipe = self._track_recipe(*run)
        if recipe and (entry := self.store.find(recipe)):
            self._found[run] = Track.of(entry)
        return run, recipe

    def _track_recipe(self, unit: Unit, start: int) -> Recipe | None:
        """None while the run's dictionary is still to be learned."""
        configuration, clip = self.configurations[unit.configuration], self.clips[unit.clip]
        spec, (frame, box) = configuration.spec, clip.starts[start]
        if spec.uses_prior and configuration.prior not in self.atoms:
            return None
        prior = self.atoms[configuration.prior].fingerprint if spec.uses_prior else None
        tracker = self._identities.of(spec, unit.seed, prior)
        kept = {"keeps_codes": True} if spec.name in CODING_TRACKERS else {}
        return Recipe("track", {**tracker, **kept, "frames": clip.frame_hashes[frame], "box": box})

    def score_recipe(self, unit: Unit, tracks: list[Track]) -> Recipe:
        # A user's tracker need not repeat, so a score names its tracks' content too.
        inputs = {
            "tracks": [(track.key, track.content) for track in tracks],
            "truth": self.clips[unit.clip].truth_hash,
            "versions": versions_of("score", "numpy"),
        }
        return Recipe("score", inputs)
