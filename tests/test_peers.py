import cv2
import pytest

from priortrack import InputError, create_tracker

BOX = (192, 118, 96, 84)


def boxes_of(tracker, frames):
    tracker.init(frames[0], BOX)
    return [tracker.update(frame).box for frame in frames[1:]]


@pytest.mark.parametrize("name", ["CSRT", "KCF"])
def test_a_peer_gives_opencvs_boxes(animation, name):
    frames, plain = animation[0][:5], getattr(cv2, f"Tracker{name}").create()
    plain.init(frames[0], BOX)
    assert boxes_of(create_tracker(name), frames) == [tuple(plain.update(f)[1]) for f in frames[1:]]


def test_mil_repeats_with_its_seed(animation):
    first, other, again = (
        boxes_of(create_tracker("mil", seed=s), animation[0][:6]) for s in (0, 1, 0)
    )
    assert first == again != other


@pytest.mark.parametrize("name", ["csrt", "kcf", "mil"])
@pytest.mark.parametrize("box", [(9, 9, 4, 4), (9, 9, 6, 6), (-40, -30, 80, 60), (0, 0, 480, 320)])
def test_an_awkward_box_is_tracked_or_refused_by_name(animation, name, box):
    tracker = create_tracker(name)
    try:
        tracker.init(animation[0][0], box)
        outcome = min(tracker.update(animation[0][1]).box[2:]) > 0
    except InputError as error:
        outcome = name.upper() in str(error)
    assert outcome
