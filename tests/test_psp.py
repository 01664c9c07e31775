import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.cluster import KMeans

import priortrack
from priortrack.kernels import pixels
from priortrack.kernels.simd import padded_zeros
from priortrack.trackers.codebooks import CODEBOOKS, Codebook
from priortrack.trackers.pyramid_model import PyramidModel


def vectors_of(seed, normalise=True):
    patch = np.random.default_rng(seed).uniform(0, 255, (34, 34)).astype(np.float32)
    vectors = padded_zeros((5, 1024))
    pixels.pixel_vectors(patch, normalise, 1.0, vectors)
    return patch, vectors


def first_codebook(vectors, kind="kmeans", n_words=25):
    return CODEBOOKS[kind].first(vectors, n_words, np.random.default_rng(0))


@pytest.mark.parametrize("normalise", [False, True])
def test_pixel_vectors_are_equation_4(normalise):
    patch, vectors = vectors_of(0, normalise)
    inner = patch[1:-1, 1:-1]
    dy, dx = (np.abs(slope[1:-1, 1:-1]) for slope in np.gradient(patch))
    dxx, dyy = np.abs(np.diff(patch, 2, axis=1)[1:-1]), np.abs(np.diff(patch, 2, axis=0)[:, 1:-1])
    mean, unit = (inner.mean(), inner.std()) if normalise else (128, 64)
    np.testing.assert_allclose(
        vectors, np.reshape([inner - mean, dx, dy, dxx, dyy], (5, -1)) / unit, atol=1e-4
    )


@given(seed=st.integers(0, 99), n_words=st.sampled_from([2, 25, 40]))
def test_similarity_is_lazebniks_pyramid_match(seed, n_words):
    (_, ours), (_, theirs) = vectors_of(seed), vectors_of(seed + 1)
    model = PyramidModel(ours, codebook := first_codebook(ours, n_words=n_words))

    def histograms(vectors, n):
        one_hot = np.eye(n_words)[codebook.nearest(vectors)]
        return one_hot.reshape(n, 32 // n, n, 32 // n, n_words).sum(axis=(1, 3))

    matches = [np.minimum(histograms(ours, n), histograms(theirs, n)).sum() for n in (1, 2, 4)]
    counts = padded_zeros((2, 16, n_words))
    for vectors, own in zip((theirs, ours), counts, strict=True):
        pixels.count_words(codebook.nearest(vectors).astype(np.float32), own)
    assert model.similarity(counts).tolist() == [np.dot(matches, [0.25, 0.25, 0.5]) / 1024, 1]


@pytest.mark.parametrize("kind", CODEBOOKS)
def test_a_vector_gets_the_word_that_its_codebook_finds_nearest(kind):
    codebook, points = first_codebook(vectors_of(0)[1], kind), vectors_of(1)[1][:, :1001].T
    if kind == "gmm":
        precisions = codebook.table[:, 1:6]
        log_weights = -(codebook.table[:, 0] + np.log(precisions).sum(axis=1)) / 2
        assert np.exp(log_weights).sum() == pytest.approx(1, abs=1e-4)
        costs = -log_weights - norm.logpdf(points[:, None], codebook.centres, precisions**-0.5).sum(
            axis=2
        )
    else:
        costs = cdist(points, codebook.centres, "cityblock" if kind == "hik" else "euclidean")
    np.testing.assert_allclose(
        costs[np.arange(1001), codebook.nearest(points.T)], costs.min(axis=1), atol=1e-4
    )


def test_a_codebook_update_is_scikit_learns_k_means():
    codebook, reserved = first_codebook(vectors_of(0)[1]), vectors_of(1)[1][:, :500]
    points = np.vstack([reserved.T, codebook.centres])
    expected = KMeans(25, init=codebook.centres, max_iter=2, tol=0).fit(points).cluster_centers_
    np.testing.assert_allclose(codebook.updated(reserved).centres, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("shares", "threshold", "count"),
    [((0.15, 0.15), 0, 154), ((0.4, 0.9), 0, 410), ((0.4, 0.9), 99, 922)],
)
def test_the_hybrid_map_takes_the_nearest_vectors_and_keeps_the_rest(shares, threshold, count):
    (_, old), (_, new) = vectors_of(0), vectors_of(1)
    model = PyramidModel(old, Codebook.first(old, 25, np.random.default_rng(0)))
    distances = cdist(new.T, model.codebook.centres).min(axis=1)
    model.update(new, shares, threshold)
    np.testing.assert_array_equal(
        model.hybrid_map, np.where(distances <= np.sort(distances)[count - 1], new, old)
    )


def test_ranking_by_word_reserves_the_same_share_of_each_word():
    (_, old), (_, new) = vectors_of(0), vectors_of(1)
    model = PyramidModel(old, first_codebook(old))
    words = model.codebook.nearest(new)
    distances = model.codebook.distances(new, words)
    model.update(new, (0.5, 0.5), 0, by_word=True)
    is_reserved = (model.hybrid_map == new).all(axis=0)
    for own in words == np.unique(words)[:, None]:
        assert is_reserved[own].sum() == pytest.approx(own.sum() / 2, abs=1)
        assert distances[own & is_reserved].max() < distances[own & ~is_reserved].min()


def test_the_three_models_learn_at_their_own_rates(animation):
    frames, truth = animation
    tracker = priortrack.create_tracker("psp")
    tracker.init(frames[0], truth[0])
    first, changed = tracker.models["reference"].hybrid_map.copy(), []
    for frame in frames[1:4]:
        tracker.update(frame)
        changed.append(
            {n: (m.hybrid_map != first).any(axis=0).mean() for n, m in tracker.models.items()}
        )
    assert [shares["reference"] for shares in changed] == [0, 0, 0]
    assert [shares["soft"] for shares in changed] == pytest.approx([0, 0, 0.15], abs=0.002)
    assert 0.39 < changed[0]["adaptive"] < 0.91


@pytest.mark.parametrize(
    "settings",
    [{"codebook": "gmm"}, {"codebook": "hik"}, {"bias": "none"}, {"bias": "reference"}]
    + [{"models": name} for name in ("reference", "soft", "adaptive")],
    ids=str,
)
def test_each_variant_follows_the_target_in_its_own_way(animation, settings):
    frames, truth, tracks = animation[0][:12], animation[1][:12], []
    for tracker in (
        priortrack.create_tracker("psp", **settings),
        priortrack.create_tracker("psp"),
    ):
        tracks.append(
            [tracker.init(frames[0], truth[0]).box] + [tracker.update(f).box for f in frames[1:]]
        )
    assert priortrack.score_boxes(tracks[0], truth).success_rate == 1
    assert tracks[0] != tracks[1]
