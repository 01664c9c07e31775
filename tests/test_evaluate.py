import json
import os
import shutil
import socket

import cv2
import numpy as np
import pytest
from helpers import (
    NOWHERE,
    assert_refused,
    computed,
    figures,
    make_dataset,
    python_loop,
    read_frames,
)

import priortrack
from priortrack.flows import IncompleteError, evaluate
from priortrack.storage import Store, open_tracks

DRIFTER = "toy_trackers:Drifter"


def flags(where):
    return "--store", where["store"], "--scheduler", where["scheduler"]


def test_a_track_is_the_python_loops_and_so_are_its_scores(cli, clip, where, tmp_path):
    args = "--tracker", "tvp", "--tracker", "CSRT", "--set", "r=0.5", "--seeds", "3-4"
    done = cli(
        "evaluate", clip.parent, *args, "--results", tmp_path / "out", "--json", *flags(where)
    )
    result = json.loads(done.stdout)
    assert computed(result) == {"track": 3, "score": 3}  # CSRT takes no seed.

    (sequence,), aucs = priortrack.read_dataset(clip), []
    for seed in 3, 4:
        tracker = priortrack.create_tracker("tvp", seed=seed, r=0.5)
        first, *rest = (cv2.imread(str(path)) for path in sequence.frames)
        boxes = [tracker.init(first, sequence.truth[0]).box] + [tracker.update(f).box for f in rest]
        written = np.loadtxt(tmp_path / f"out/tvp/seed-{seed}/cat.txt", delimiter=",")
        np.testing.assert_allclose(written - [1, 1, 0, 0], boxes, atol=1e-9)
        aucs.append(priortrack.score_boxes(boxes, sequence.truth).auc)
    row = result["trackers"]["tvp"]
    assert (row["auc"], row["auc_seed_sd"]) == pytest.approx((np.mean(aucs), np.std(aucs, ddof=1)))
    assert (row["n_frames"], row["timed_on"]) == (12, [socket.gethostname()])


def test_tvps_track_has_the_targets_codes_and_they_move_no_box(dataset, where):
    quick = {"n_particles": 10, "n_samples": 6, "retrain_every": 2}
    result = evaluate(dataset, ["tvp", "siftt"], settings=quick, sequences="s1", **where)
    tracks = {track.label: track for track in open_tracks(result["experiment"], where["store"])}
    rows, codes = tracks["tvp"].rows(), tracks["tvp"].codes()

    (sequence,) = priortrack.read_dataset(dataset, "s1")
    frames, box = read_frames(sequence.frames), sequence.truth[0]
    assert rows[:, :6].tolist() == python_loop(frames, box, "tvp", **quick)
    tracker = priortrack.create_tracker("tvp", **quick)
    for number, (frame, stored) in enumerate(zip(frames, codes, strict=True)):
        tracker.update(frame) if number else tracker.init(frame, box)
        assert stored.nnz
        np.testing.assert_array_equal(stored.toarray(), tracker.target_codes(frame).toarray())
    with pytest.raises(priortrack.InputError, match="siftt have no codes"):
        tracks["siftt"].codes()


@pytest.mark.parametrize(("protocol", "n_runs"), [("ope", 1), ("sre", 12), ("tre", 20)])
def test_score_gives_evaluates_figures_from_the_files(cli, where, tmp_path, protocol, n_runs):
    dataset, out = make_dataset(tmp_path / "data", 2, 45), tmp_path / "out"
    result = evaluate(dataset, DRIFTER, protocol=protocol, results=out, **where)
    assert computed(result) == {"track": 2 * n_runs, "score": 2}
    done = cli("score", dataset, out / "toy_trackers.Drifter", "--protocol", protocol, "--json")
    (scored,) = json.loads(done.stdout)["trackers"].values()
    assert scored.items() <= result["trackers"][DRIFTER].items()
    if protocol != "sre":
        assert scored["sequences"]["s0"]["auc"] == pytest.approx(20 / 21)


def test_what_bears_on_a_stage_changes_its_key_and_nothing_else_does(dataset, where, tmp_path):
    def run(folder, scheduler=where["scheduler"], **more):
        return computed(
            evaluate(folder, [DRIFTER, "kcf"], store=where["store"], scheduler=scheduler, **more)
        )

    assert run(dataset) == {"track": 6, "score": 6}
    moved = shutil.copytree(dataset, tmp_path / "moved")
    (moved / "s0").rename(moved / "renamed")
    assert run(moved, NOWHERE) == {}
    assert run(moved, settings={"step": 2}) == {"track": 3, "score": 3}
    assert run(moved, NOWHERE, settings={"step": "2"}) == {}
    assert run(moved, seeds=[0, 1]) == {"track": 3, "score": 3}

    truth = moved / "s1" / "groundtruth_rect.txt"
    truth.write_text(truth.read_text().replace("14,11", "15,11"))
    assert run(moved) == {"score": 2}
    truth.write_text(truth.read_text().replace("12,11", "13,11"))
    assert run(moved) == {"track": 2, "score": 2}
    pixels = cv2.imread(path := str(moved / "s2" / "img" / "5.png"))
    pixels[0, 0] ^= 1
    cv2.imwrite(path, pixels)
    assert run(moved) == {"track": 2, "score": 2}


def test_a_flow_hashes_each_track_once(dataset, where, monkeypatch):
    evaluate(dataset, DRIFTER, **where)
    checked, check = [], Store.check

    def counting(store, entry, by_hash=True):
        checked.extend([entry.key] * (entry.kind == "track"))
        check(store, entry, by_hash)

    monkeypatch.setattr(Store, "check", counting)
    result = evaluate(dataset, DRIFTER, seeds="0-1", results=where["store"] / "out", **where)
    assert computed(result)["track"] == 3
    assert len(checked) == len(set(checked)) == 6


def test_an_edit_to_a_users_helper_runs_again_on_the_same_workers(
    dataset, where, tmp_path, monkeypatch
):
    (package := tmp_path / "code" / "my_lab").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "tracker.py").write_text(
        "class Mine:\n"
        "    def __init__(self, offset): self.offset = int(open(offset).read())\n"
        "    def init(self, frame, box): self.box = list(box)\n"
        "    def update(self, frame):\n"
        "        from . import helper\n"
        "        self.box[0] += helper.step() + self.offset\n"
        "        return self.box\n"
    )
    monkeypatch.syspath_prepend(package.parent)

    def exactly_followed(step, offset):
        (package / "helper.py").write_text(f"def step(): return {step}\n")
        os.utime(
            package / "helper.py", (0, 0)
        )  # The same size and time, as a stale .pyc would see.
        (tmp_path / "offset").write_text(str(offset))
        result = evaluate(
            dataset, "my_lab.tracker:Mine", settings={"offset": tmp_path / "offset"}, **where
        )
        (row,) = figures(result)
        return [name for name, s in row["sequences"].items() if s["centre_error"] == 0], computed(
            result
        )

    everything = {"track": 3, "score": 3}
    assert exactly_followed(1, 0) == (["s0"], everything)
    assert exactly_followed(2, 0) == (["s1"], everything)
    assert exactly_followed(2, 1) == (["s2"], everything)
    assert exactly_followed(1, 0) == (["s0"], {})


@pytest.mark.parametrize("fault", ["img/3.png", "groundtruth_rect.txt"])
def test_one_unreadable_sequence_among_twenty(cli, where, tmp_path, fault):
    dataset = make_dataset(tmp_path / "data", 20)
    sound = (broken := dataset / "s7" / fault).read_bytes()
    broken.write_text("1,2,3\n")
    done = cli("evaluate", dataset, "--tracker", DRIFTER, "--json", *flags(where))
    assert done.returncode == 2
    assert "s7" in done.stderr.splitlines()[-1]
    result = json.loads(done.stdout)
    row = result["trackers"][DRIFTER]
    assert (row["auc"], row["complete"], row["partial"]["n_sequences"]) == (None, False, 19)
    assert [failure["sequence"] for failure in result["failures"]] == ["s7"]
    assert "s19" in cli("evaluate", dataset, "--tracker", DRIFTER, *flags(where)).stdout

    broken.write_bytes(sound)
    assert computed(evaluate(dataset, DRIFTER, **where)) == {"track": 1, "score": 1}


def test_a_tracker_that_raises_fails_alone(dataset, where):
    with pytest.raises(
        IncompleteError, match=r"s1 failed.*no luck.*toy_trackers\.py, line"
    ) as caught:
        evaluate(dataset, ["toy_trackers:Fussy", DRIFTER], settings={"x": 11}, **where)
    assert [row["complete"] for row in figures(caught.value.result)] == [False, True]


def test_frames_with_no_box_are_misses(dataset, where):
    (row,) = figures(evaluate(dataset, "toy_trackers:GivesUp", **where))
    assert (row["success_rate"], row["precision"]) == pytest.approx((1 / 6, 1 / 6))


def test_the_longest_runs_start_first(server, tmp_path):
    dataset, log = make_dataset(tmp_path / "data", 12, 40), tmp_path / "log"
    for number, length in enumerate(lengths := np.random.default_rng(0).permutation(12) + 20):
        (dataset / f"s{number}" / "frames.txt").write_text(f"1,{length}")
    log.mkdir()
    settings = {"log": log / "run", "pause": 0.004}
    evaluate(dataset, DRIFTER, settings=settings, store=tmp_path / "store", workers=1)
    started = [json.loads(path.read_text())["x"] for path in sorted(log.iterdir())]
    assert [lengths[int(x) - 10] for x in started] == sorted(lengths, reverse=True)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--tracker", "csr"], ["csr", "module:Class"]),
        (["--tracker", "no_such:Thing"], ["no_such", "PYTHONPATH"]),
        (["--tracker", "pathlib:Path"], ["init(frame, box)"]),
        (["--tracker", "toy_trackers:Fussy"], ["'x'", "--set"]),
        (["--tracker", "csrt", "--set", "r=1"], ["no setting 'r'"]),
        (["--tracker", "csrt", "--prior", "mine"], ["uses no prior"]),
        (["--set", "beta=0.1"], ["beta", "--images"]),
        (["--seeds", "one"], ["seeds", "0-4"]),
        (["--seeds", "0-99999999999"], ["number of seeds"]),
        (["--protocol", "vot"], ["ope, tre, sre"]),
        (["--sequences", "s9"], ["s9"]),
        ([], [NOWHERE, "--scheduler"]),
    ],
)
def test_bad_input_is_one_line(cli, dataset, server, args, words):
    assert_refused(cli("evaluate", dataset, "--scheduler", NOWHERE, *args), *words)
