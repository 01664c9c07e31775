import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from priortrack.kernels import colours, spectra
from priortrack.kernels.peaks import find_peaks
from priortrack.kernels.warp import warp_patches
from priortrack.trackers.affine import state_of
from priortrack.trackers.fused.cues import Cues, Peak
from priortrack.trackers.fused.features import cell_features
from priortrack.trackers.fused.fourier import Fourier
from priortrack.trackers.fused.patches import Patches
from priortrack.trackers.fused.portraits import Portraitist
from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.fused.views import SIDE, cut_view

seeds = st.integers(0, 99)


def as_complex(spectrum):
    return spectrum[:, 0] + 1j * spectrum[:, 1]


@given(seeds, st.sampled_from([1, 3, 13]), st.sampled_from([1, 5, 13]))
def test_the_transform_is_numpys_and_comes_back(seed, n_rows, n_columns):
    grid = np.random.default_rng(seed).standard_normal((n_rows, n_columns, 32), np.float32)
    whole = np.pad(grid, [[(13 - n) // 2] * 2 for n in grid.shape[:2]] + [[0, 0]])
    expected = np.fft.fft2(np.fft.ifftshift(whole, (0, 1)), axes=(0, 1))
    fourier = Fourier(13, n_rows, n_columns)
    spectrum = fourier.forward(grid)
    np.testing.assert_allclose(as_complex(spectrum), np.fft.fftshift(expected, 1)[:7], atol=1e-4)
    np.testing.assert_allclose(fourier.inverse(spectrum), grid, atol=1e-5)
    plane = np.ascontiguousarray(as_complex(spectrum)[..., 0])
    np.testing.assert_allclose(fourier.inverse_plane(plane), grid[..., 0], atol=1e-5)


@given(seeds)
def test_a_filters_answer_is_a_correlation(seed):
    random, whole = np.random.default_rng(seed), Fourier(13, 13, 13)
    cells, taps = (random.standard_normal(s, np.float32) for s in [(13, 13, 32), (3, 5, 32)])
    answer = np.empty((7, 13), np.complex64)
    spectra.respond(Fourier(13, 3, 5).forward(taps), whole.forward(cells), answer)
    expected = sum(ndimage.correlate(cells[..., c], taps[..., c], mode="wrap") for c in range(32))
    np.testing.assert_allclose(whole.inverse_plane(answer), expected, atol=1e-3)


@given(seeds, st.floats(0.1, 100))
def test_a_fit_solves_its_normal_equations(seed, stiffness):
    start, sample = np.random.default_rng(seed).standard_normal((2, 1, 2, 1, 32), np.float32)
    x, before, wanted = as_complex(sample).ravel(), as_complex(start).ravel(), 2 - 3j
    normal = np.outer(x, x.conj()) + stiffness * np.eye(32)
    expected = np.linalg.solve(normal, x * np.conj(wanted) + stiffness * before)
    spectra.fit(start, sample, np.array([[wanted]], np.complex64), stiffness)
    np.testing.assert_allclose(as_complex(start).ravel(), expected, atol=1e-3)


def test_cell_features_follow_their_formula(animation):
    grey = animation[0][0][100:132, 200:248, 1].astype(np.float32)
    rimmed = np.pad(grey, 1, "edge")
    dy, dx = (slope[1:-1, 1:-1] for slope in np.gradient(rimmed))
    apart = np.abs(np.arctan2(dy, dx)[..., None] % (2 * np.pi) * 8 / np.pi - np.arange(16))
    votes = np.maximum(1 - np.minimum(apart, 16 - apart), 0) * np.hypot(dx, dy)[..., None] / 2
    down, across = (
        np.maximum(1 - np.abs((np.arange(n) + 0.5) / 4 - 0.5 - np.arange(n // 4)[:, None]), 0)
        for n in grey.shape
    )
    signed = np.einsum("ry,cx,yxk->rck", down, across, votes)
    unsigned = signed[..., :8] + signed[..., 8:]
    energy = np.pad(np.square(unsigned).sum(axis=2), 1, "edge")
    blocks = np.sqrt(energy[:-1, :-1] + energy[1:, :-1] + energy[:-1, 1:] + energy[1:, 1:] + 100)
    norms = np.array([blocks[:-1, :-1], blocks[:-1, 1:], blocks[1:, :-1], blocks[1:, 1:]])
    clamped = np.minimum(np.dstack([signed, unsigned]) / norms[..., None], 0.2)
    contrast = clamped[..., :16].sum(axis=3).transpose(1, 2, 0) / 4
    expected = np.dstack([clamped.sum(axis=0) / 2, contrast, 0 * contrast])
    np.testing.assert_allclose(cell_features(grey[None])[0], expected, atol=1e-4)


@given(seeds)
def test_peaks_are_the_highest_local_maxima(seed):
    heights, found = np.random.default_rng(seed).random((20, 24), np.float32), np.empty((4, 3))
    is_peak = (heights == ndimage.maximum_filter(heights, 5))[3:-3, 3:-3]
    expected = np.sort(heights[3:-3, 3:-3][is_peak])[::-1][:4]
    values, x, y = found[: find_peaks(heights, found)].T
    np.testing.assert_array_equal(values, expected)
    np.testing.assert_array_equal(heights[y.round().astype(int), x.round().astype(int)], expected)


def test_a_peak_lies_between_cells():
    y, x = np.indices((15, 15), np.float32)
    find_peaks(-((x - 6.3) ** 2) - (y - 8.8) ** 2, found := np.empty((4, 3)))
    assert found[0, 1:] == pytest.approx((6.3, 8.8), abs=1e-4)


def test_a_histogram_leaves_out_its_hole():
    bins = np.random.default_rng(0).integers(0, 16, (20, 20), np.uint16)
    counted, shares = np.zeros((20, 20), bool), np.ones(16, np.float32)
    counted[2:18, 1:15], counted[5:9, 4:10] = True, False
    colours.update_histogram(bins, (1, 2, 15, 18), (4, 5, 10, 9), 0.25, shares)
    np.testing.assert_allclose(shares, 0.75 + np.bincount(bins[counted]) / counted.sum() / 4, 1e-5)


@pytest.mark.parametrize("zoom", [1, 4])
def test_a_view_is_the_frame_round_its_state(animation, zoom):
    grey = animation[0][0][..., 1]
    state = state_of(np.array([200, 120, 40, 30]) * zoom)
    view = cut_view(grey.repeat(zoom, 0).repeat(zoom, 1), 255, state, np.array([40.0, 30.0]))
    np.testing.assert_array_equal(
        view.grey, grey[135 - SIDE // 2 :, 220 - SIDE // 2 :][:SIDE, :SIDE]
    )


@given(seeds, st.integers(16, 50))
def test_patches_are_scipys_bilinear_samples_even_past_the_edges(seed, n_columns):
    random = np.random.default_rng(seed)
    image = random.random((23, 37), np.float32)
    maps = (random.normal(0, 1, (3, 2, 3)) * [1, 1, 20]).astype(np.float32)
    patches = np.empty((3, 5, n_columns), np.float32)
    warp_patches(np.pad(image, (0, 1), "edge"), maps, patches)
    rows, columns = np.indices((5, n_columns))
    x, y = np.einsum("nij,jvu->invu", maps, [columns, rows, np.ones_like(rows)])
    assert patches == pytest.approx(
        ndimage.map_coordinates(image, [y, x], order=1, mode="nearest"), abs=1e-4
    )


def test_the_likeness_of_portraits_is_their_bhattacharyya_coefficient(animation):
    frame, state = animation[0][0], state_of(animation[1][0])
    cues = Cues(frame, 255, state, FusedSettings())
    portraitist, look = Portraitist(Patches(cues.target), None), cues.look(frame, 255, state)
    snaps = [portraitist.snap(Peak(look, np.array([x, 0.0]), 1, 0, 0)) for x in (0, 9)]

    def shares(snap):
        luma, chroma = np.divmod(snap.bins.astype(int), 1024)
        bands = np.split(luma // 2 * 1024 + chroma, 4)
        counts = np.ravel([np.bincount(band.ravel(), minlength=8192) for band in bands])
        energies = cell_features(snap.grey).ravel() ** 2
        return np.append(counts / counts.sum(), energies / energies.sum()) / 2

    expected = np.sqrt(shares(snaps[0]) * shares(snaps[1])).sum()
    portraits = portraitist.portray(snaps)
    assert 0.3 < expected < 0.9
    assert portraits.likeness(portraits).ravel() == pytest.approx(
        [1, expected, expected, 1], abs=1e-4
    )
