"""The representations that the visual-prior paper compares with its own."""

import numpy as np
import pytest
from helpers import computed
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin

import priortrack
from priortrack.encoders import RawDescriptors, encoder_for
from priortrack.flows import evaluate, learn_prior, sweep
from priortrack.prior import PACKAGED
from priortrack.storage import open_prior


def test_vector_quantisation_marks_the_nearest_atom(descriptors):
    prior, rows = priortrack.load_prior("packaged-kmeans"), descriptors[:600].copy()
    rows[3] = 0
    expected = np.eye(1024)[pairwise_distances_argmin(rows, prior.atoms)]
    expected[3] = 0
    np.testing.assert_array_equal(encoder_for(prior, 0.15, 0.3).encode(rows).toarray(), expected)


def test_siftt_pools_the_descriptors_themselves(descriptors):
    np.testing.assert_array_equal(
        RawDescriptors().encode(descriptors[:9]).toarray(), descriptors[:9]
    )


def test_learned_alternatives_agree_with_scikit_learn(photos, descriptors, where):
    for method in "pca", "kmeans", "random":
        result = learn_prior([photos], method, method=method, n_atoms=8, **where)
        assert ("descriptors" in computed(result)) == (method == "pca")
    pca, kmeans, random = (open_prior(name, where["store"]) for name in ("pca", "kmeans", "random"))

    codes = encoder_for(pca, 0, 0).encode(descriptors).toarray()
    assert codes.var(axis=0) == pytest.approx(PCA(8).fit(descriptors).explained_variance_, rel=0.01)
    assert np.abs(codes.mean(axis=0)).max() < 0.01
    errors = descriptors - encoder_for(kmeans, 0, 0).encode(descriptors) @ kmeans.atoms
    assert np.square(errors).sum() < 1.05 * KMeans(8, random_state=0).fit(descriptors).inertia_
    assert np.abs(random.atoms @ random.atoms.T - np.eye(8)).max() < 0.4


@pytest.mark.parametrize("prior", PACKAGED)
def test_each_packaged_prior_tracks(animation, prior):
    frames, truth = animation[0][:12], animation[1][:12]
    tracker = priortrack.create_tracker("tvp", prior=prior)
    boxes = [tracker.init(frames[0], truth[0]).box] + [tracker.update(f).box for f in frames[1:]]
    assert priortrack.score_boxes(boxes, truth).success_rate == 1


def test_a_swept_method_is_the_stored_priors_method(clip, photos, where):
    small = {"n_atoms": 16, "n_descriptors": 500}
    sweep(clip, grid={"method": ["pca", "kmeans"]}, settings=small, images=[photos], **where)
    for method in "pca", "kmeans":
        learn_prior([photos], method=method, **small, **where)
        assert computed(evaluate(clip, prior="default", **where)) == {}
