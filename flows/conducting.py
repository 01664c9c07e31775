"""The stages that `evaluate` and `sweep` share: priors -> tracks -> scores -> figures -> report."""

import functools
import itertools
import logging
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from priortrack.errors import InputError, WorkError
from priortrack.files import folder_name, full_path
from priortrack.flows.command_line import command_line
from priortrack.flows.failures import IncompleteError, list_failures
from priortrack.flows.learning import PriorStages
from priortrack.flows.planning import plan
from priortrack.flows.reporting import check_report_path, leave_report
from priortrack.flows.request import Request
from priortrack.prior import Prior
from priortrack.progress import progress_bar
from priortrack.protocols import check_protocol
from priortrack.settings import PriorSettings
from priortrack.storage.priors import choose_prior, publish_prior, recipe_of
from priortrack.tasks.clips import read_clips
from priortrack.tasks.experiment import Atoms, Experiment, Unit
from priortrack.tasks.grid import Configuration, redactor_for
from priortrack.tasks.lists import names_in, read_seeds
from priortrack.tasks.prior_recipes import Photos, PriorRecipes
from priortrack.tasks.records import Recorder
from priortrack.tasks.results import result_row
from priortrack.tasks.runs import track_run
from priortrack.tasks.scores import Scoring, score_tracks
from priortrack.tasks.track_files import write_tracks

if TYPE_CHECKING:
    from priortrack.tasks.cluster import Cluster

_SCORINGS_PER_TASK = 64

logger = logging.getLogger(__name__)


class Conductor:
    """Everything is read and checked when it is made, before any work starts."""

    def __init__(
        self,
        flow: str,
        parameters: dict[str, Any],
        configurations: list[Configuration],
        photos: Photos | None = None,
    ) -> None:
        self._dataset = full_path(parameters["dataset"])
        self._protocol = check_protocol(parameters["protocol"])
        seeds, names = read_seeds(parameters["seeds"]), names_in(parameters["sequences"])
        clips, self._unreadable = read_clips(self._dataset, names, self._protocol)
        self._photos = photos
        self._results = full_path(parameters["results"]) if parameters["results"] else None
        if self._results and self._results.is_file():
            raise InputError(f"{self._results} is a file: give --results a folder")
        self._report = check_report_path(parameters["report"]) if parameters["report"] else None
        self._command = command_line(flow, parameters)
        withheld = [clip.name for clip in clips if clip.is_withheld]
        self._is_scored = not withheld
        if withheld and (flow == "sweep" or self._report or not self._results):
            raise InputError(
                f"{withheld[0]} has a true box for its first frame only, so it cannot be scored or "
                "reported: use evaluate --results DIR, and send that to the benchmark's server"
            )
        self.request = Request(flow, parameters, redactor_for(configurations))
        self.experiment = Experiment(
            configurations, clips, seeds, self.request.store, self.request.tally
        )
        self._failures: dict[tuple[str, str], Exception] = {}  # by sequence and tracker
        self._failed_runs: set[tuple[Unit, int]] = set()

        self._to_learn: list[PriorRecipes] = []
        self._given: list[Prior] = []
        for choice in dict.fromkeys(c.prior for c in configurations if c.spec.uses_prior):
            if isinstance(choice, PriorSettings):
                assert photos is not None
                self._to_learn.append(PriorRecipes(photos, choice))
            else:
                self._given.append(prior := choose_prior(choice, self.request.store))
                recipe = recipe_of(prior)
                self.experiment.atoms[choice] = Atoms(prior.fingerprint, recipe.kind, recipe.key)

    def plan(self) -> dict[str, Any]:
        """What is cached and what would run. Nothing is started or computed."""
        planned = plan(self.experiment, self._to_learn, self._is_scored)
        return {**self._heading(), **planned}

    def conduct(
        self,
        present: Callable[[list[dict[str, Any]]], dict[str, Any]],
        chosen_on: set[str] | None = None,
    ) -> dict[str, Any]:
        """Compute what is missing. `present` turns the rows into the flow's part of the result."""

        def body() -> dict[str, Any]:
            self._compute()
            numbers = range(len(self.experiment.configurations) if self._is_scored else 0)
            rows = [
                result_row(self.experiment, n, len(self._unreadable), chosen_on) for n in numbers
            ]
            if not self._heading()["failures"] and not all(row["complete"] for row in rows):
                raise WorkError("results left the store while this ran: run again")
            if self._results:
                write_tracks(self.experiment, self._protocol, self._results)
            return {**self._heading(), **present(rows), **self._leave_report(rows, chosen_on)}

        paths = [clip.footage[:1].files[0] for clip in self.experiment.clips]
        paths += self._photos.roots if self._photos else []
        result = self.request.answer(paths, body, self.experiment.forget_tracks)
        if result["failures"]:
            raise IncompleteError(result)
        return result

    def _leave_report(
        self, rows: list[dict[str, Any]], chosen_on: set[str] | None
    ) -> dict[str, str | None]:
        if not rows:
            return {"experiment": None, "report": None}
        facts = {
            **{name: self._heading()[name] for name in ("protocol", "seeds", "failures")},
            "flow": self.request.flow,
            "dataset": folder_name(self._dataset),
            "chosen_on": sorted(chosen_on or ()),
        }
        recorder = Recorder(self.experiment, rows, facts, self._dataset)
        return leave_report(self.request.store, recorder, self._command, self._report)

    def _compute(self) -> None:
        experiment, request = self.experiment, self.request
        for recipes in self._to_learn:
            entry = PriorStages(recipes, request).dictionary()
            experiment.atoms[recipes.settings] = Atoms.of_dictionary(entry)
        if runs := [run for run in experiment.missing_runs() if run not in self._failed_runs]:
            request.stage("track", functools.partial(self._track, runs))
        scorings = experiment.missing_scores()
        if self._is_scored and (first := next(scorings, None)):
            request.stage(
                "score", functools.partial(self._score, itertools.chain([first], scorings))
            )

    def _track(self, runs: list[tuple[Unit, int]], cluster: "Cluster") -> None:
        experiment, store = self.experiment, self.request.store
        for code in experiment.code.values():
            cluster.on_every_worker(code.load)
        for prior in self._given:
            publish_prior(store, prior)
        logger.info("runs: %d to track, %d cached", len(runs), self.request.tally.n_reused("track"))
        jobs = ((run, experiment.run(*run)) for run in runs)
        with progress_bar(
            "tracking", "frames", sum(experiment.length(*run) for run in runs)
        ) as bar:
            work = functools.partial(track_run, store)
            for (unit, start), job, failure in cluster.as_finished(work, jobs, survive_deaths=True):
                if failure:
                    label = experiment.configurations[unit.configuration].label
                    self._failures[experiment.clips[unit.clip].name, label] = failure
                    self._failed_runs.add((unit, start))
                else:
                    self.request.tally.computed(job.recipe)
                bar.update(experiment.length(unit, start))

    def _score(self, scorings: Iterator[Scoring], cluster: "Cluster") -> None:
        batches = enumerate(iter(lambda: list(itertools.islice(scorings, _SCORINGS_PER_TASK)), []))
        for _, batch, _ in cluster.as_finished(
            functools.partial(score_tracks, self.request.store), batches
        ):
            for scoring in batch:
                self.request.tally.computed(scoring.recipe)

    def _heading(self) -> dict[str, Any]:
        return {
            "dataset": str(self._dataset),
            "protocol": self._protocol,
            "seeds": self.experiment.seeds,
            "failures": list_failures(self._unreadable, self._failures),
            "stages": self.request.tally.summary(),
        }
