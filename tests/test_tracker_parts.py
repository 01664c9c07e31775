import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from priortrack.logistic import LogisticClassifier
from priortrack.pooling import max_pool, pyramid_membership
from priortrack.trackers import affine


def test_the_pyramid_has_1_4_and_9_cells():
    cells = [np.flatnonzero(cell).tolist() for cell in pyramid_membership(32)]
    quarters = [[0, 1, 3, 4], [1, 2, 4, 5], [3, 4, 6, 7], [4, 5, 7, 8]]
    assert cells == [list(range(9)), *quarters, *[[n] for n in range(9)]]


def test_six_patches_a_side_fill_cells_that_do_not_overlap():
    membership = pyramid_membership(56)
    assert (membership.sum(axis=0) == 3).all()
    assert membership.sum(axis=1).tolist() == [36] + [9] * 4 + [4] * 9


@given(seed=st.integers(0, 99), size=st.sampled_from([32, 40, 48]), density=st.floats(0, 1))
def test_pooling_is_the_largest_magnitude_in_each_cell(seed, size, density):
    random, membership = np.random.default_rng(seed), pyramid_membership(size)
    shape = 3, membership.shape[1], 20
    codes = (random.standard_normal(shape) * (random.random(shape) < density)).astype(np.float32)
    expected = np.hstack([np.abs(codes[:, cell]).max(axis=1) for cell in membership])
    pooled = max_pool(sparse.csr_matrix(codes.reshape(-1, 20)), membership)
    np.testing.assert_array_equal(pooled.toarray(), expected)
    assert pooled.nnz == np.count_nonzero(expected)


@pytest.mark.parametrize("penalty", [1e-5, 1e-2, 1])
def test_the_classifier_equals_scikit_learns(penalty):
    samples = sparse.random(90, 400, 0.1, "csr", np.float32, np.random.default_rng(0))
    ours = LogisticClassifier.fit(samples[:30], samples[30:], penalty)
    theirs = LogisticRegression(
        C=1 / (penalty * 90), fit_intercept=False, solver="newton-cg", tol=1e-12
    )
    theirs.fit(samples.astype(float), np.arange(90) < 30)
    np.testing.assert_allclose(ours.weights, theirs.coef_[0], atol=1e-5)
    np.testing.assert_allclose(ours.score(samples), theirs.predict_proba(samples)[:, 1], atol=1e-5)


def test_a_state_keeps_its_box():
    assert affine.box_of(affine.state_of((3.5, -2, 40, 17))) == pytest.approx((3.5, -2, 40, 17))


@pytest.mark.parametrize(("x", "y"), [(100, 60), (-10, -7), (470, 300)])
def test_a_warp_at_full_size_is_a_crop(animation, x, y):
    grey = animation[0][0][..., 1]
    (patch,) = affine.warp(grey, 255, affine.state_of((x, y, 32, 32))[None], 32, 1, 0)
    expected = np.pad(grey, 32, "edge")[y + 32 : y + 64, x + 32 : x + 64]
    np.testing.assert_allclose(patch, expected, atol=0.01)


def test_a_turned_state_gives_a_turned_patch(animation):
    grey, states = animation[0][0][..., 1], np.tile(affine.state_of((200, 120, 32, 32)), (2, 1))
    states[1, affine.ROTATION] = np.pi / 2
    upright, turned = affine.warp(grey, 255, states, 32, 1, 0)
    np.testing.assert_allclose(turned, np.rot90(upright), atol=0.01)


def test_a_large_target_is_averaged_and_not_sampled():
    stripes = np.tile(np.array([0, 255], np.uint8), (400, 200))
    (patch,) = affine.warp(stripes, 255, affine.state_of((30, 30, 330, 330))[None], 32, 1, 0)
    np.testing.assert_allclose(patch, cv2.mean(stripes)[0], atol=15)
