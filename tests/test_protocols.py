import numpy as np
import pytest
from scipy import stats

from priortrack.protocols import score_runs, starts_of
from priortrack.summary import bootstrap_interval


def truth_of(n_frames):
    return np.array([[n, 50, 35, 70] for n in range(n_frames)], float)


def test_tre_starts_are_otbs():
    starts = starts_of("tre", truth_of(100))
    assert [s.frame + 1 for s in starts] == [int(1 + k * 81 / 19) for k in range(19)] + [81]
    assert all(start.box[0] == start.frame for start in starts)


@pytest.mark.parametrize("n_frames", [1, 19, 20, 25, 39, 500])
def test_tre_starts_on_labelled_frames_that_leave_twenty(n_frames):
    truth = truth_of(n_frames)
    truth[3::4] = np.nan
    frames = [start.frame for start in starts_of("tre", truth)]
    assert frames[0] == 0
    assert max(frames) <= max(0, n_frames - 20)
    assert np.isfinite(truth[frames]).all()


def test_sre_has_four_shifts_four_corners_and_four_scales():
    boxes = np.array([start.box for start in starts_of("sre", truth_of(5))])
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) - [0, 50, 35, 120]
    shifts = [[-4, 0, -4, 0], [4, 0, 4, 0], [0, -7, 0, -7], [0, 7, 0, 7]]
    moved = [[-3.5, -7, 0, 0], [0, -7, 3.5, 0], [-3.5, 0, 0, 7], [0, 0, 3.5, 7]]
    scaled = np.outer([-0.2, -0.1, 0.1, 0.2], [-17.5, -35, 17.5, 35])
    np.testing.assert_allclose(corners, [*shifts, *moved, *scaled], atol=1e-12)


def test_frames_are_pooled_over_runs_and_the_first_counts_as_true():
    truth = truth_of(100)
    starts = starts_of("tre", truth)
    runs = [truth[start.frame :] + (0 if start.frame == 0 else 999) for start in starts]
    assert score_runs(runs, starts, truth).success_rate == (100 + 19) / sum(map(len, runs))


def test_the_interval_is_scipys():
    values = np.random.default_rng(0).uniform(0, 0.9, 25)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap_interval(values) == pytest.approx(list(expected), abs=0.006)
    assert bootstrap_interval([0.5]) is None
