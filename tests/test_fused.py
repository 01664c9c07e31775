import itertools
import pickle

import cv2
import numpy as np
import pytest

from priortrack import create_tracker, demo, read_dataset
from priortrack.images import read_image
from priortrack.metrics import overlaps

TINT = 1, 0.8, 0.6


def photo(name, size=None):
    image = read_image(demo._shipped(name))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA) if size else image


@pytest.fixture(scope="module")
def stage():
    """Gives a frame with a face pasted on a scene, and the face's box."""
    scene, face = photo("coffee.png", (800, 450)), photo("astronaut.png")[60:190, 160:290]

    def show(x, y, side=48, angle=0.0, aspect=1):
        width, height = side, round(side * aspect)
        sprite = cv2.resize(face, (width, height), interpolation=cv2.INTER_AREA)
        placement = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -angle, 1)
        placement[:, 2] += x - width / 2, y - height / 2
        frame = cv2.warpAffine(
            sprite, placement, (800, 450), scene.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )
        return frame, (x - width / 2, y - height / 2, width, height)

    return show


def run(shots, **settings):
    tracker = create_tracker("fused", **settings)
    results = [tracker.init(*shots[0])] + [tracker.update(frame) for frame, _ in shots[1:]]
    boxes, truth = np.array([r.box for r in results]), np.array([box for _, box in shots])
    return results, overlaps(boxes, truth), np.array([r.lost for r in results])


def walk(stage, x, y, count):
    return [stage(x + 2 * n, y + n) for n in range(count)]


@pytest.mark.parametrize("place", [(650, 90), (90, 380), (180, 140)])
def test_a_hidden_target_is_lost_and_found_elsewhere(stage, place):
    shots = walk(stage, 120, 100, 20) + [stage(-999, 0)] * 30 + walk(stage, *place, 15)
    results, overlap, lost = run(shots)
    assert not lost[:20].any()
    assert lost[22:50].all()
    assert {result.box[2:] for result in results[22:50]} == {results[22].box[2:]}
    assert max(r.confidence for r in results[22:50]) < 0.25 < results[19].confidence
    assert not lost[60:].any()
    assert overlap[60:].min() > 0.7


def with_impostor(stage, shot, x, y, tint):
    """The shot with a second face, whose colours are scaled by `tint`."""
    (frame, box), (other, (left, top, w, h)) = shot, stage(x, y)
    place = np.s_[int(top) : int(top + h), int(left) : int(left + w)]
    frame = frame.copy()
    frame[place] = np.clip(other[place] * tint, 0, 255)
    return frame, box


def hidden_and_back(stage):
    return walk(stage, 120, 100, 20) + [stage(-999, 0)] * 20 + walk(stage, 600, 320, 20)


def test_a_look_alike_that_was_there_all_along_is_not_taken_for_the_hidden_target(stage):
    shots = [with_impostor(stage, shot, 300, 130, TINT) for shot in hidden_and_back(stage)]
    _, overlap, lost = run(shots)
    assert lost[20:40].all()
    assert overlap[50:].min() > 0.7


def test_a_look_alike_that_was_taken_gives_way_when_the_target_returns(stage):
    shots = hidden_and_back(stage)
    shots[25:] = [with_impostor(stage, shot, 300, 130, TINT) for shot in shots[25:]]
    _, overlap, lost = run(shots)
    assert not lost[39:].any()
    assert overlap[39] == 0
    assert overlap[-5:].min() > 0.7


def test_a_caller_may_reuse_one_buffer_for_every_frame(stage):
    shots = [with_impostor(stage, shot, 300, 130, TINT) for shot in hidden_and_back(stage)]
    tracker, buffer = create_tracker("fused"), shots[0][0].copy()
    results = [tracker.init(buffer, shots[0][1])]
    for buffer[:], _ in shots[1:]:
        results.append(tracker.update(buffer))
    assert results == run(shots)[0]


def test_without_the_search_a_far_target_stays_lost(stage):
    shots = walk(stage, 120, 100, 5) + [stage(-999, 0)] * 3 + walk(stage, 650, 90, 20)
    assert run(shots, search_views=0)[2][7:].all()
    assert not run(shots)[2][-1]


@pytest.mark.parametrize("other", ["black", "noise", "rocket.jpg", "gravel.png", "astronaut.png"])
def test_a_cut_is_lost_and_teaches_nothing(stage, other):
    """The astronaut is upside down, so her colours are all there."""
    before = walk(stage, 300, 200, 10)
    if other in ("black", "noise"):
        cut = np.random.default_rng(0).integers(
            0, 255 * (other == "noise") + 1, (450, 800, 3), "u1"
        )
    else:
        cut = photo(other, (800, 450))[::-1]
    _, overlap, lost = run(before + [(cut, before[-1][1])] * 40 + before[::-1])
    assert lost[10:50].all()
    assert not lost[52:].any()
    assert overlap[52:].min() > 0.8


def test_a_target_that_leaves_the_frame_is_lost_and_may_return(stage):
    path = [*range(120, -90, -6), *range(-90, 150, 6)]
    results, overlap, lost = run([stage(x, 200) for x in path])
    assert not lost[np.arange(len(path)) < 16].any()
    assert lost[np.array(path) < -30].all()
    assert max(result.box[2] for result in results) < 48 * 1.15
    assert overlap[-8:].min() > 0.7


def test_a_small_target_may_speed_up_to_twice_its_size_a_frame(stage):
    angles = np.cumsum(np.minimum(np.arange(80) / 50, 1) * 40 / 190)
    _, overlap, lost = run(
        [stage(400 + 190 * np.cos(a), 225 + 190 * np.sin(a), 20) for a in angles]
    )
    assert overlap.min() > 0.5
    assert not lost.any()


@pytest.mark.parametrize(("step", "aspect"), [(3, 1), (-6, 1.6)])
def test_the_box_turns_full_circle_with_its_target(stage, step, aspect):
    angles = np.arange(0, 361, abs(step)) * np.sign(step)
    results, _, lost = run([stage(300 + n, 200, 60, a, aspect) for n, a in enumerate(angles)])
    tops = np.array([np.subtract(r.corners[1], r.corners[0]) for r in results])
    assert np.degrees(np.unwrap(np.arctan2(*tops.T[::-1]))) == pytest.approx(angles, abs=15)
    assert np.hypot(*tops.T) == pytest.approx(60, rel=0.15)
    assert not lost.any()
    on_its_side = results[90 // abs(step)].box
    assert on_its_side[2:] == pytest.approx((60 * aspect, 60), rel=0.15)


def test_the_size_and_angle_can_be_held(stage):
    shots = [stage(300 + n, 200, 48 + n // 2, n) for n in range(70)]
    results, _, _ = run(shots, scale=False, rotation=False)
    assert all(result.box[2:] == pytest.approx((48, 48)) for result in results)


def test_a_box_that_was_carried_off_comes_back():
    """The demo's cat passes slowly over the spoon, and the cues learn the cat."""
    shots = [(frame, (270, 200, 70, 90)) for frame in demo.animate(76)[0]]
    audited, unaudited = (run(shots, audit=audit)[1][-1] for audit in (True, False))
    assert unaudited < 0.1 < 0.7 < audited


def test_a_look_alike_that_passes_close_does_not_take_the_box(stage):
    shots = [with_impostor(stage, stage(300 + n, 200), 450 - 5 * n, 240, 1) for n in range(50)]
    assert run(shots)[1].min() > 0.6


@pytest.mark.parametrize("moment", [15, 23, 35], ids=["following", "lost", "on trial"])
def test_a_pickled_copy_continues_identically(stage, moment):
    shots = hidden_and_back(stage)
    shots[25:] = [with_impostor(stage, shot, 300, 130, TINT) for shot in shots[25:]]
    tracker = create_tracker("fused")
    tracker.init(*shots[0])
    for frame, _ in shots[1:moment]:
        tracker.update(frame)
    copy = pickle.loads(pickle.dumps(tracker))
    assert all(copy.update(frame) == tracker.update(frame) for frame, _ in shots[moment:])


@pytest.mark.parametrize("judge", ["prior", "sift", "none"])
def test_it_follows_the_demo_with_confidence(animation, judge):
    results, overlap, _ = run(list(zip(*animation, strict=True)), judge=judge)
    assert overlap.mean() > 0.85
    assert min(result.confidence for result in results) > 0.5


def test_it_comes_through_a_real_occlusion(shared):
    for target in read_dataset(shared / "sequences" / "Jogging"):
        images = itertools.islice(target.footage.images(), 120)
        _, overlap, lost = run(list(zip(images, target.truth, strict=False)))
        assert overlap[-20:].mean() > 0.6
        assert not lost[:40].any()
