"""Users' own trackers, in the styles that they are written in."""

import sys

import httpx
import numpy as np
import pytest
from helpers import NOWHERE, computed

from priortrack import InputError, create_tracker
from priortrack.flows import IncompleteError, evaluate, sweep
from priortrack.flows.sweep_files import with_file
from priortrack.identity.trackers import tracker_key
from priortrack.identity.user_code import UserCode
from priortrack.identity.versions import STAGE_VERSIONS
from priortrack.trackers.registry import TrackerSpec


class Base:
    def __init__(self, seed=0, size=1):
        self.box = seed, 0, size, size

    def init(self, frame, box):
        frame[:] = 255

    def update(self, frame):
        return self.box


class Forwarding(Base):
    def __init__(self, **others):
        super().__init__(**others)


def test_a_base_class_gets_the_seed_and_the_callers_frame_is_untouched():
    tracker, frame = (
        create_tracker("test_external:Forwarding", seed=3, size="5"),
        np.zeros((9, 9), np.uint8),
    )
    tracker.init(frame, (1, 1, 4, 4))
    assert (tracker.update(frame).box, frame.any()) == ((3, 0, 5, 5), False)


def test_printing_on_import_stays_off_standard_output(tmp_path, monkeypatch, capsys):
    (tmp_path / "chatty.py").write_text("print('loading')\nfrom toy_trackers import Drifter\n")
    monkeypatch.syspath_prepend(tmp_path)
    create_tracker("chatty:Drifter")
    assert tuple(capsys.readouterr()) == ("", "loading\n")


def test_a_folder_that_a_setting_names_is_part_of_the_key(dataset, where, tmp_path):
    (weights := tmp_path / "model" / "weights").parent.mkdir()
    weights.write_text("1")
    given = {"settings": {"log": weights.parent}, "store": where["store"]}
    assert computed(
        evaluate(dataset, "toy_trackers:Drifter", scheduler=where["scheduler"], **given)
    )
    assert computed(evaluate(dataset, "toy_trackers:Drifter", scheduler=NOWHERE, **given)) == {}
    weights.write_text("2")
    assert (
        evaluate(dataset, "toy_trackers:Drifter", dry_run=True, **given)["plan"]["track"]["to_run"]
        == 3
    )


def test_a_file_that_is_named_inside_a_setting_is_part_of_the_key(tmp_path):
    (weights := tmp_path / "weights").write_text("1")
    spec = TrackerSpec.of("toy_trackers:Tunable", {"source": {"models": [str(weights)]}})
    before = tracker_key(spec, 0, None)
    weights.write_text("2")
    assert tracker_key(spec, 0, None) != before


def test_prefect_is_shown_no_credential_yet_each_has_its_own_track(dataset, where, server):
    grid = {"api_key": "hunter1,hunter2", "source": ["s3://me:hunter3@lab/a"]}
    result = sweep(dataset, "toy_trackers:Tunable", grid=grid, sequences="s0", **where)
    assert computed(result)["track"] == 2
    newest = {"sort": "START_TIME_DESC", "limit": 1}
    for shown in (
        httpx.post(f"{server}/flow_runs/filter", json=newest).text,
        httpx.get(f"{server}/artifacts/ranking/latest").text,
    ):
        assert "s3://***@lab/a" in shown
        assert "hunter" not in shown


def test_a_failed_run_leaves_no_earlier_result_file(dataset, where, tmp_path):
    evaluate(dataset, "toy_trackers:Fussy", settings={"x": 0}, results=tmp_path / "out", **where)
    with pytest.raises(IncompleteError):
        evaluate(
            dataset, "toy_trackers:Fussy", settings={"x": 11}, results=tmp_path / "out", **where
        )
    assert sorted(path.name for path in tmp_path.glob("out/*/*")) == ["s0.txt", "s2.txt"]


def test_a_timed_tracker_is_given_the_frame_and_no_copy():
    tracker, frame = create_tracker("test_external:Base"), np.zeros((9, 9), np.uint8)
    tracker.shares_frames = False
    tracker.init(frame, (1, 1, 4, 4))
    assert frame.all()


def test_trackers_that_take_turns_are_loaded_once_each_until_a_helper_changes(
    tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "common_step.py").write_text("STEP = 1\n")
    for name in "ping", "pong":
        code = "from toy_trackers import Drifter\nfrom common_step import STEP\n"
        (tmp_path / f"{name}.py").write_text(code)

    def loaded(code):
        code.load()
        return sys.modules[code.target.partition(":")[0]]

    ping, pong = UserCode.of("ping:Drifter"), UserCode.of("pong:Drifter")
    first = [loaded(ping), loaded(pong)]
    assert [loaded(ping), loaded(pong)] == first

    (tmp_path / "common_step.py").write_text("STEP = 2\n")
    assert loaded(UserCode.of("pong:Drifter")).STEP == 2
    with pytest.raises(InputError, match="has changed"):
        ping.load()


def test_an_upgrade_that_changes_a_stage_runs_it_again(dataset, where, monkeypatch):
    def to_run():
        plan = evaluate(dataset, "kcf", store=where["store"], dry_run=True)["plan"]
        return plan["track"]["to_run"], plan["score"]["to_run"]

    evaluate(dataset, "kcf", **where)
    assert to_run() == (0, 0)
    monkeypatch.setitem(STAGE_VERSIONS, "score", STAGE_VERSIONS["score"] + 1)
    assert to_run() == (0, 3)
    monkeypatch.setitem(STAGE_VERSIONS, "track", STAGE_VERSIONS["track"] + 1)
    assert to_run() == (3, 3)


def test_a_sweep_files_paths_start_from_its_folder(tmp_path):
    for name in "a.pt", "fast":
        (tmp_path / name).touch()
    (config := tmp_path / "sweep.toml").write_text(
        '[settings]\nweights = "a.pt"\nmode = "fast"\nlog = "./new"\nunit = "m/s"\n'
        '[grid]\nother = ["a.pt", 0.5, {models = ["a.pt"]}]\n'
    )
    given = with_file({"config": config, "settings": None, "grid": None}, {})
    weights, log = str(tmp_path / "a.pt"), str(tmp_path / "new")
    assert given["settings"] == {"weights": weights, "mode": "fast", "log": log, "unit": "m/s"}
    assert given["grid"] == {"other": [weights, 0.5, {"models": [weights]}]}
