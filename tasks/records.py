"""Gathering an experiment's record from its stored scores and tracks."""

import contextlib
import os
import platform
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from priortrack.errors import InputError
from priortrack.identity.hashes import digest
from priortrack.identity.versions import environment
from priortrack.metrics import Scores
from priortrack.report.charts import COLOURS
from priortrack.report.courses import course_of, failure_picture
from priortrack.report.record import Record, Row
from priortrack.storage.entries import Recipe
from priortrack.storage.experiments import KIND
from priortrack.summary import over_seeds, rank_order
from priortrack.tasks.clips import Clip
from priortrack.tasks.experiment import Experiment, Unit
from priortrack.tasks.grid import redactor_for
from priortrack.tasks.scores import stored_boxes

_RECORD_VERSION = 2  # Raise it when the same results can give another record.
# A record reads tracks and frames for only so many rows and sequences, however large the sweep.
_LEAST_FOLLOWED = 3
_MOST_SEQUENCES = 100


class Recorder:
    def __init__(
        self, experiment: Experiment, rows: list[Row], facts: dict[str, Any], dataset: Path
    ) -> None:
        """`rows` follow the configurations. `facts` are the record's fields that the flow knows."""
        self._experiment, self._facts = experiment, facts
        self._order = sorted(range(len(rows)), key=lambda number: rank_order(rows[number]))
        self._rows = [
            {**row, "label": experiment.configurations[number].label, "runs": self._runs(number)}
            for number, row in enumerate(rows)
        ]
        self._attributes = {clip.name: list(clip.attributes) for clip in experiment.clips}
        # The dataset's place counts here, though in no stage's key, for the command names it.
        content = digest([facts, str(dataset), self._attributes, *map(digest, self._rows)])
        self.recipe = Recipe(KIND, {"content": content, "version": _RECORD_VERSION})

    def gather(self, command: list[str]) -> Record:
        redact = redactor_for(self._experiment.configurations)
        rows, (leaders, n_followed) = self._rows, self._leaders()
        for number in leaders:
            rows[number]["curves"] = self._curves(number)
            rows[number]["made_with"] = self._made_with(number)
        followed = leaders[:n_followed]
        best = rows[leaders[0]]["sequences"]
        clips = sorted(
            enumerate(self._experiment.clips),
            key=lambda numbered: best.get(numbered[1].name, {"auc": 0})["auc"],
        )
        for place, clip in clips[:_MOST_SEQUENCES]:
            for number, course in self._courses(followed, place, clip).items():
                rows[number].setdefault("courses", {})[clip.name] = course
        for row in rows:
            row.update({name: redact(row[name]) for name in ("label", "point", "settings")})
        return Record(
            key=self.recipe.key,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            versions={**environment(), "python": platform.python_version()},
            attributes=self._attributes,
            rows=[rows[number] for number in self._order],
            command=redact(command),
            folder=os.getcwd(),
            store=redact(self._experiment.store.location),
            **self._facts | {"failures": redact(self._facts["failures"])},
        )

    def _leaders(self) -> tuple[list[int], int]:
        """The top two, each tracker's best and then the next best; and how many to follow."""
        bests: dict[str, int] = {}
        for number in self._order:
            bests.setdefault(self._rows[number]["tracker"], number)
        first = dict.fromkeys([*self._order[:2], *bests.values()])
        leaders = list(dict.fromkeys([*first, *self._order]))[: len(COLOURS)]
        return leaders, max(len(first), _LEAST_FOLLOWED)

    def _runs(self, number: int) -> list[tuple[str, int, str, list[str]]]:
        experiment = self._experiment
        return [
            (
                experiment.clips[unit.clip].name,
                unit.seed,
                experiment.score_recipe(unit, tracks).key,
                [track.key for track in tracks],
            )
            for unit in experiment.units(number)
            if (tracks := experiment.tracks(unit))
        ]

    def _curves(self, number: int) -> dict[str, dict[str, list[float]]]:
        store, runs = self._experiment.store, self._rows[number]["runs"]
        by_sequence = defaultdict(list)
        entries = store.objects.map(lambda run: store.require("score", run[2]), runs)
        for (name, *_), entry in zip(runs, entries, strict=True):
            by_sequence[name].append(Scores(**entry.info))
        means = {name: over_seeds(seeds) for name, seeds in by_sequence.items()}
        return {
            name: {"success": scores.success_curve, "precision": scores.precision_curve}
            for name, scores in means.items()
        }

    def _made_with(self, number: int) -> dict[str, Any]:
        """A row's prior, and the hashes and versions of a user's tracker's code."""
        experiment, prior = self._experiment, self._rows[number]["prior"]
        spec = experiment.configurations[number].spec
        made: dict[str, Any] = {}
        if spec.uses_prior:
            named = prior if isinstance(prior, dict) else {"name": prior or "packaged"}
            atoms = experiment.atoms[experiment.configurations[number].prior]
            about = {**named, "atoms": atoms.fingerprint, "key": atoms.key}
            made |= {f"prior's {name}": value for name, value in about.items()}
        if not spec.is_built_in:
            made |= {f"module {name}": v for name, v in experiment.code[spec.name].identity.items()}
        return made

    def _courses(self, followed: list[int], place: int, clip: Clip) -> dict[int, Row]:
        """The first run of each followed row on one clip."""
        experiment, store = self._experiment, self._experiment.store

        def read(number: int) -> np.ndarray | None:
            tracks = experiment.tracks(Unit(number, place, experiment.seeds[0]))
            return stored_boxes(store, store.require("track", tracks[0].key)) if tracks else None

        truth = (
            clip.truth
            if clip.absent is None
            else np.where(clip.absent[:, None], np.nan, clip.truth)
        )
        courses, failures = {}, defaultdict(list)
        for number, boxes in zip(followed, store.objects.map(read, followed), strict=True):
            if boxes is not None:
                courses[number] = course = course_of(boxes, truth)
                if frame := course["failed_at"]:
                    failures[frame].append((course, boxes[frame]))
        with contextlib.suppress(InputError):  # Cached results stand even if a frame is damaged.
            for frame in sorted(failures):
                (image,) = clip.footage[frame : frame + 1].images()
                for course, box in failures[frame]:
                    course["picture"] = failure_picture(image, box, truth[frame])
        return courses
