import numpy as np
import pytest
from got10k.experiments import ExperimentGOT10k, ExperimentOTB
from got10k.utils.metrics import rect_iou
from hypothesis import given
from hypothesis import strategies as st

from priortrack import InputError, score_boxes
from priortrack.metrics import mean_scores


@given(seed=st.integers(0, 1000), decimals=st.sampled_from([0, 1, 8]))
def test_curves_equal_got10ks(seed, decimals):
    random = np.random.default_rng(seed)
    truth = np.round(random.uniform(10, 40, (200, 4)), decimals)
    boxes = np.round(
        truth + random.uniform(-9, 25, truth.shape) * random.random((200, 1)), decimals
    )
    oracle = ExperimentOTB.__new__(ExperimentOTB)  # Its constructor would download.
    oracle.nbins_iou, oracle.nbins_ce = 21, 51
    overlaps, errors = oracle._calc_metrics(boxes, truth)
    success, precision = oracle._calc_curves(overlaps, errors)
    scores = score_boxes(boxes, truth)
    np.testing.assert_allclose(scores.success_curve, success, rtol=0, atol=1e-9)
    np.testing.assert_allclose(scores.precision_curve, precision, rtol=0, atol=1e-9)
    assert scores.centre_error == pytest.approx(errors.mean(), abs=1e-9)


@given(seed=st.integers(0, 1000))
def test_average_overlap_equals_got10ks(seed):
    random = np.random.default_rng(seed)
    truths = [random.uniform([-9, -9, 20, 20], 60, (n_frames, 4)) for n_frames in (30, 170)]
    pairs = [(truth + random.uniform(-8, 8, truth.shape), truth) for truth in truths]
    mean = mean_scores([score_boxes(*pair, frame_size=(80, 70)) for pair in pairs])
    pooled = np.concatenate([rect_iou(b[1:], truth[1:], bound=(80, 70)) for b, truth in pairs])
    ao, sr, _, curve = ExperimentGOT10k._evaluate(None, pooled, [])
    assert (mean.ao, mean.sr_50, mean.sr_75) == pytest.approx((ao, sr, curve[75]), abs=1e-9)


def test_a_perfect_run_scores_20_of_21():
    truth = np.random.default_rng(0).uniform(1, 90, (50, 4))
    scores = score_boxes(truth, truth)
    assert (scores.auc, scores.precision, scores.success_rate) == (pytest.approx(20 / 21), 1, 1)


def test_normalised_precision_is_in_units_of_the_true_size():
    summary = score_boxes([[12, 8, 100, 50], [18, 12, 100, 50]], [[0, 0, 100, 50]] * 2).summary()
    assert summary["normalised_precision_at_0_20"] == 0.5
    assert summary["normalised_precision_auc"] == pytest.approx((31 + 21) / 2 / 51)


def test_unlabelled_frames_are_left_out_and_counted():
    box = [5, 5, 10, 10]
    scores = score_boxes([box] * 4, [box, [np.nan] * 4, [0] * 4, [50, 5, 10, 10]])
    assert (scores.n_frames, scores.n_unlabelled) == (2, 2)
    assert (scores.success_rate, scores.centre_error) == (0.5, 22.5)


def test_a_missing_box_is_a_miss():
    scores = score_boxes([[5, 5, 10, 10], [np.nan] * 4], [[5, 5, 10, 10]] * 2)
    assert (scores.success_rate, scores.precision, scores.centre_error) == (0.5, 0.5, 0)


def test_sequences_weigh_the_same_whatever_their_length():
    box, far = [0, 0, 9, 9], [99, 0, 9, 9]
    mean = mean_scores([score_boxes([box] * 9, [box] * 9), score_boxes([far], [box])])
    assert (mean.success_rate, mean.n_frames) == (0.5, 10)


def test_other_lengths_are_refused():
    with pytest.raises(InputError, match=r"\(2, 4\).*\(3, 4\)"):
        score_boxes(np.ones((2, 4)), np.ones((3, 4)))
