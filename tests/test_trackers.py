import pickle

import cv2
import numpy as np
import pytest
from helpers import read_frames, results_of

import priortrack
from priortrack import InputError, create_tracker


@pytest.fixture(scope="module", params=["tvp", "siftt", "psp"])
def name(request):
    return request.param


def follow(name, frames, box, **settings):
    return np.array([result.box for result in results_of(frames, box, name, **settings)])


@pytest.mark.parametrize(("settings", "least"), [({}, 0.75), ({"preset": "paper"}, 0.55)])
def test_it_follows_a_moving_target(name, animation, settings, least):
    frames, truth = animation
    assert priortrack.score_boxes(follow(name, frames, truth[0], **settings), truth).auc > least


def test_it_follows_a_real_sequence(name, shared):
    (sequence,) = priortrack.read_dataset(shared / "sequences" / "Crossing")
    boxes = follow(name, read_frames(sequence.frames), sequence.truth[0])
    scores = priortrack.score_boxes(boxes, sequence.truth)
    assert scores.precision == 1
    assert scores.auc > (0.5 if name == "psp" else 0.7)


def test_the_seed_alone_decides_the_track(name, animation, monkeypatch):
    frames, box = animation[0][:13], animation[1][0]
    expected = follow(name, frames, box, seed=3)
    assert not np.array_equal(follow(name, frames, box, seed=4), expected)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    ours, other = create_tracker(name, seed=3), create_tracker(name, seed=3)
    for tracker in (ours, other):
        tracker.init(frames[5], (9, 9, 50, 50))
        tracker.update(frames[6])
    ours.init(frames[0], box)
    for frame, wanted in zip(frames[1:], expected[1:], strict=True):
        other.update(frame)
        assert ours.update(frame).box == tuple(wanted)


def test_a_pickled_tracker_continues_identically(name, animation):
    frames, truth = animation
    tracker = create_tracker(name)
    tracker.init(frames[0], truth[0])
    for frame in frames[1:51]:
        tracker.update(frame)
    copy = pickle.loads(pickle.dumps(tracker))
    assert [copy.update(f) for f in frames[51:]] == [tracker.update(f) for f in frames[51:]]


def test_black_frames_are_lost(name, animation):
    frames, truth = animation
    tracker = create_tracker(name)
    tracker.init(frames[0], truth[0])
    assert not tracker.update(frames[1]).lost
    results = [tracker.update(np.zeros_like(frames[0])) for _ in range(12)]
    assert all(result.lost for result in results)
    assert results[-1].box[2:] == pytest.approx(truth[1, 2:], rel=0.15)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"lambda1": -0.1}, "lambda1"),
        ({"r": 1.5}, "from 0 to 1"),
        ({"lamda2": 1}, "did you mean lambda2"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(InputError, match=words):
        create_tracker("tvp", **settings)


def test_update_needs_init_and_the_same_frame_size(name, animation):
    frame, tracker = animation[0][0], create_tracker(name)
    with pytest.raises(InputError, match="init"):
        tracker.update(frame)
    tracker.init(frame, animation[1][0])
    with pytest.raises(InputError, match="480x320 to 480x100"):
        tracker.update(frame[:100])


def test_the_corners_turn_with_the_target(name, animation):
    first, (x, y, w, h) = animation[0][0], animation[1][0]
    tracker = create_tracker(name, shape_pull=0)
    assert tracker.init(first, (x, y, w, h)).corners == (
        (x, y),
        (x + w, y),
        (x + w, y + h),
        (x, y + h),
    )
    for degrees in np.arange(0, 20.5, 0.5):
        turn = cv2.getRotationMatrix2D((239.5, 159.5), -degrees, 1)
        result = tracker.update(cv2.warpAffine(first, turn, (480, 320)))
    corners = np.array(result.corners)
    assert np.degrees(np.arctan2(*(corners[1] - corners[0])[::-1])) == pytest.approx(20, abs=5)
    np.testing.assert_allclose(
        corners.mean(axis=0), np.add(result.box[:2], np.divide(result.box[2:], 2))
    )
