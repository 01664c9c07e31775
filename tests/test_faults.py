"""After any fault, a rerun gives an undisturbed run's results and redoes only what was lost."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from helpers import bin_path, command, computed, figures, running, wait_until

from priortrack.errors import WorkError
from priortrack.flows import IncompleteError, evaluate, learn_prior, sweep
from priortrack.storage import Store, objects, open_prior

DRIFTER = "toy_trackers:Drifter"


class Trial:
    """A sweep whose runs each leave a note when they start."""

    def __init__(self, dataset, where, tmp_path, n_steps, pause):
        self.log, self.where, self.dataset = tmp_path / "log", where, dataset
        self.log.mkdir()
        self.grid = {"step": list(range(n_steps))}
        self.settings = {"jitter": 1, "pause": pause, "log": str(self.log / "run")}
        self.n_runs = 3 * n_steps

    def run(self, **changes):
        return sweep(
            self.dataset, DRIFTER, grid=self.grid, settings=self.settings, **self.where | changes
        )

    def line(self, *extra):
        sets = [f"--set={name}={value}" for name, value in self.settings.items()]
        grid = "--grid=step=" + ",".join(map(str, self.grid["step"]))
        return (
            "sweep",
            self.dataset,
            "--tracker",
            DRIFTER,
            grid,
            *sets,
            "--store",
            self.where["store"],
            "--json",
            *extra,
        )

    def start(self, *extra, **options):
        return running(
            bin_path("priortrack"), *self.line(*extra), cwd=os.path.dirname(__file__), **options
        )

    def n_started(self):
        return len(list(self.log.iterdir()))

    def n_stored(self):
        return sum(kind == "track" for kind, _ in Store(self.where["store"]).list_keys())

    def assert_undisturbed(self, result):
        quick = sweep(
            self.dataset,
            DRIFTER,
            grid=self.grid,
            settings={"jitter": 1},
            **self.where | {"store": self.log.parent / "calm"},
        )
        assert [(r["point"], r["sequences"]) for r in result["ranking"]] == [
            (r["point"], r["sequences"]) for r in quick["ranking"]
        ]

    def assert_rerun_finishes(self):
        n_lost = self.n_runs - self.n_stored()
        assert 0 < n_lost < self.n_runs
        result = self.run()
        assert computed(result)["track"] == n_lost
        self.assert_undisturbed(result)


@pytest.fixture
def trial(dataset, where, tmp_path):
    return lambda n_steps=6, pause=0.02: Trial(dataset, where, tmp_path, n_steps, pause)


def test_a_killed_worker_costs_nothing_but_time(trial):
    trial = trial()
    with trial.start("--scheduler", trial.where["scheduler"], stdout=subprocess.PIPE) as flow:
        wait_until(lambda: trial.n_started() > 4)
        os.kill(json.loads(min(trial.log.iterdir()).read_text())["pid"], signal.SIGKILL)
        trial.assert_undisturbed(json.loads(flow.communicate(timeout=120)[0]))
    assert trial.n_started() <= trial.n_runs + 1


def test_a_tracker_that_crashes_its_workers_fails_alone(dataset, where):
    with pytest.raises(IncompleteError, match=r"s1 failed.*crashed") as caught:
        evaluate(dataset, "toy_trackers:Fussy", settings={"x": 11, "crash": True}, **where)
    assert list(figures(caught.value.result)[0]["sequences"]) == ["s0", "s2"]


def test_a_flow_killed_at_twenty_random_moments(trial):
    trial, moments = trial(n_steps=100, pause=0.004), random.Random(0)
    for _ in range(20):
        before = trial.n_started()
        with trial.start("--workers", 2):  # Leaving the block kills the flow and its workers.
            wait_until(lambda before=before: trial.n_started() > before)
            time.sleep(moments.uniform(0, 0.2))
    assert command("cache", "verify", "--store", trial.where["store"]).returncode == 0
    trial.assert_rerun_finishes()
    assert trial.n_started() <= trial.n_runs + 20 * 2  # Each kill loses one run on each worker.


def test_two_flows_on_one_store(trial):
    trial = trial()
    flags = "--scheduler", trial.where["scheduler"]
    with (
        trial.start(*flags, stdout=subprocess.PIPE) as one,
        trial.start(*flags, stdout=subprocess.PIPE) as two,
    ):
        results = [json.loads(flow.communicate(timeout=120)[0]) for flow in (one, two)]
    for result in results:
        trial.assert_undisturbed(result)
    assert computed(trial.run()) == {}


def test_damaged_tracks_alone_run_again(trial):
    trial = trial(pause=0)
    trial.run()
    deleted, cut, flipped = sorted(trial.where["store"].glob("data/track/*/track/c/0/0"))[:3]
    deleted.unlink()
    cut.write_bytes(cut.read_bytes()[:40])
    flipped.write_bytes(b"\1" + flipped.read_bytes()[1:])
    result = trial.run()
    assert computed(result) == {"track": 3}
    trial.assert_undisturbed(result)


def test_a_flipped_bit_in_large_descriptors_is_found_as_they_are_read(photos, where, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    for path in list(
        folder.glob("*/*")
    ):  # Twice the photos, to pass the size that is hashed when found.
        path.with_stem(f"{path.stem}-again").write_bytes(path.read_bytes() + b"\0")
    learn_prior([folder], n_atoms=4, **where)
    chunk = next(where["store"].glob("data/descriptors/*/descriptors/c/3/0"))
    chunk.write_bytes(b"\1" + chunk.read_bytes()[1:])
    assert computed(learn_prior([folder], n_atoms=4, **where)) == {}
    assert computed(learn_prior([folder], n_atoms=5, **where))["descriptors"] == 1
    learn_prior([folder], n_atoms=5, **where | {"store": tmp_path / "calm"})
    assert (
        open_prior("default", where["store"]).fingerprint
        == open_prior("default", tmp_path / "calm").fingerprint
    )


def test_a_disk_that_takes_no_more(trial):
    trial = trial()
    with trial.start("--workers", 1, stderr=subprocess.PIPE, text=True) as flow:
        wait_until(lambda: trial.n_started() > 3)
        worker = psutil.Process(json.loads(min(trial.log.iterdir()).read_text())["pid"])
        worker.rlimit(resource.RLIMIT_FSIZE, (200, 200))  # Writes now fail part of the way through.
        complaint = flow.communicate(timeout=120)[1]
    assert flow.returncode == 1
    assert "free space" in complaint.splitlines()[-1]
    assert "Traceback" not in complaint
    trial.assert_rerun_finishes()


def test_s3_gone_for_a_while(trial, bucket, s3_gate):
    trial = trial()
    trial.where["store"] = bucket
    with trial.start("--scheduler", trial.where["scheduler"], stdout=subprocess.PIPE) as flow:
        wait_until(lambda: trial.n_started() > 3)
        with s3_gate.closed():
            time.sleep(3)
        trial.assert_undisturbed(json.loads(flow.communicate(timeout=120)[0]))
    assert trial.n_started() == trial.n_runs


def test_s3_gone_for_good_is_one_clear_error(bucket, s3_gate, monkeypatch):
    monkeypatch.setattr(objects, "_PATIENCE_SECONDS", 1)
    with s3_gate.closed(), pytest.raises(WorkError, match=f"{bucket}.*run again"):
        Store(bucket)
