"""Each adapter under the tool that it is for, against a plain loop over the same frames."""

import contextlib
import pickle
import subprocess

import cv2
import numpy as np
import pytest
from got10k.experiments import ExperimentGOT10k
from helpers import assert_refused, bin_path, read_frames, results_of

import priortrack
from priortrack.adapters.got10k import Got10kTracker
from priortrack.annotations import write_boxes
from priortrack.identity.versions import STAGE_VERSIONS


@pytest.fixture(scope="module")
def sequence(clip):
    (sequence,) = priortrack.read_dataset(clip)
    return sequence


def looped(paths, box, **settings):
    return results_of(read_frames(paths), box, **settings)


def test_a_script_for_opencv_runs_with_one_line_changed(sequence):
    def script(tracker):
        first, *rest = read_frames(sequence.frames[:5])
        answers = [tracker.init(first, boundingBox=box)]
        for frame in rest:
            answers.append(tracker.update(frame))
            cv2.rectangle(frame, answers[-1][1], (0, 255, 0))
        return answers

    box = tuple(map(round, sequence.truth[0]))
    tracker = priortrack.Cv2Tracker.create(seed=3)
    ours, theirs = script(tracker), script(cv2.TrackerCSRT.create())
    assert ours[0] is theirs[0]
    assert [type(part) for part in (*ours[1], *ours[1][1])] == [
        type(part) for part in (*theirs[1], *theirs[1][1])
    ]
    results = looped(sequence.frames[:5], box, seed=3)[1:]
    assert ours[1:] == [(True, tuple(map(round, result.box))) for result in results]
    assert tracker.getTrackingScore() == results[-1].confidence
    black = np.zeros_like(cv2.imread(str(sequence.frames[0])))
    assert pickle.loads(pickle.dumps(tracker)).update(black)[0] is False


def test_got10ks_experiment_runs_it(sequence, tmp_path):
    (folder := tmp_path / "val" / "cat").mkdir(parents=True)
    (folder.parent / "list.txt").write_text("cat")
    for number, path in enumerate(sequence.frames[:5]):
        (folder / f"{number}.jpg").symlink_to(path)
    write_boxes(folder / "groundtruth.txt", sequence.truth[:5], origin=1)
    tracker = Got10kTracker(seed=3, origin=1)
    ExperimentGOT10k(str(tmp_path), "val", str(tmp_path), str(tmp_path)).run(tracker)
    written = np.loadtxt(tmp_path / "GOT-10k" / tracker.name / "cat" / "cat_001.txt", delimiter=",")
    expected = [result.box for result in looped(sequence.frames[:5], sequence.truth[0], seed=3)]
    np.testing.assert_allclose(written - [1, 1, 0, 0], expected, atol=1e-3)

    tracker.init(str(sequence.frames[0]), [50, 50, 1, 30])  # As its VOT experiment may restart.
    assert np.isfinite(tracker.update(str(sequence.frames[1]))).all()


def test_got10k_never_reuses_the_results_of_other_settings():
    choices = [{}, {"seed": 1}, {"r": 0.5}, {"prior": "packaged-random"}, {"r": "0.5"}]
    assert len({Got10kTracker("tvp", **choice).name for choice in choices}) == 4


def test_got10k_never_reuses_the_results_of_another_algorithm_or_model(tmp_path, monkeypatch):
    def name():
        return Got10kTracker("toy_trackers:Tunable", source=weights).name

    (weights := tmp_path / "weights").write_text("1")
    names = [name(), name()]
    weights.write_text("2")
    names.append(name())
    monkeypatch.setitem(STAGE_VERSIONS, "track", STAGE_VERSIONS["track"] + 1)
    assert len({*names, name()}) == 3


def test_the_trax_client_drives_it(sequence, tmp_path):
    trax = pytest.importorskip("trax")
    from trax.client import Client

    def image(path):
        return {"color": trax.FileImage.create(str(path))}

    def rows(answer):
        return [[*region.bounds(), float(more["confidence"])] for region, more in answer[0]]

    boxes, frames = [(191, 117, 96, 84), (20, 30, 40, 50)], sequence.frames[:4]
    polygon = trax.Polygon.create([(40, 30), (60, 55), (40, 80), (20, 55)])
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([bin_path("priortrack"), "trax", "--seed", "3"], **pipes) as process:
        with contextlib.ExitStack() as stack:
            stack.callback(process.kill)
            client = Client((process.stdin.fileno(), process.stdout.fileno()), log=lambda _: None)
            for start in 0, 1:  # The toolkit starts each run on the same process.
                targets = [(trax.Rectangle.create(*boxes[0]), {}), (polygon, {})]
                found = [rows(client.initialize(image(frames[start]), targets, {}))]
                found += [rows(client.frame(image(path), {}, [])) for path in frames[start + 1 :]]
                for target, box in enumerate(boxes):
                    expected = [[*r.box, r.confidence] for r in looped(frames[start:], box, seed=3)]
                    np.testing.assert_allclose(np.array(found)[:, target], expected, atol=1e-3)
            with pytest.raises(trax.TraxException, match=r"gone\.jpg"):
                client.frame(image(tmp_path / "gone.jpg"), {}, [])
            assert process.wait(30) == 2
        assert b"Traceback" not in process.stderr.read()


def test_trax_refuses_bad_settings_before_it_speaks(cli):
    done = cli("trax", "--set", "nope=1")
    assert_refused(done, "nope")
