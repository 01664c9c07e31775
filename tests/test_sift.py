import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priortrack import InputError, dense_sift
from priortrack.sift import describe_batch


@pytest.fixture(scope="module")
def grey(photos):
    return cv2.imread(str(photos / "person" / "astronaut.png"), cv2.IMREAD_GRAYSCALE)[
        50:251, 130:333
    ]


def by_the_book(image):
    """Lowe's descriptor, one patch at a time."""
    dy, dx = (g[1:-1, 1:-1] for g in np.gradient(np.pad(image.astype(float), 1, "edge")))
    angle = np.arctan2(dy, dx)[..., None] - np.arange(8) * np.pi / 4
    turn = np.abs(np.angle(np.exp(1j * angle))) / (np.pi / 4)
    votes = np.hypot(dx, dy)[..., None] * np.maximum(0, 1 - turn)
    offsets = np.arange(16) - 7.5
    window = np.exp(-(offsets[:, None] ** 2 + offsets**2) / (2 * 8**2))
    cells = np.maximum(0, 1 - np.abs(offsets[:, None] / 4 - [-1.5, -0.5, 0.5, 1.5]))
    found = []
    for y in range(0, image.shape[0] - 15, 8):
        for x in range(0, image.shape[1] - 15, 8):
            patch = votes[y : y + 16, x : x + 16] * window[..., None]
            raw = np.einsum("yxo,yr,xc->rco", patch, cells, cells).ravel()
            clamped = np.minimum(raw / np.linalg.norm(raw), 0.2)
            found.append(clamped / np.linalg.norm(clamped))
    return np.reshape(found, (-1, 128))


@given(height=st.integers(1, 50), width=st.integers(1, 70), seed=st.integers(0, 100))
def test_any_size_follows_the_formula(height, width, seed):
    image = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    found = dense_sift(image)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, by_the_book(image), atol=2e-5)


def test_a_photo_gives_what_opencv_does(grey):
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.52)  # OpenCV blurs this much itself.
    grid = [(x + 7.5, y + 7.5) for y in range(0, 186, 8) for x in range(0, 188, 8)]
    theirs = cv2.SIFT_create().compute(grey, [cv2.KeyPoint(x, y, 8 / 3, 0) for x, y in grid])[1]
    theirs = theirs.reshape(-1, 16, 8)[..., -np.arange(8)].reshape(-1, 128)  # Its y points up.
    cosines = (dense_sift(smooth) * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)
    assert np.median(cosines) > 0.95


@pytest.mark.parametrize("noise", [0, 1e-3, 0.9])
def test_a_flat_patch_gives_zeros(noise):
    image = np.random.default_rng(0).normal(120, noise, (64, 64))
    assert not dense_sift(image).any()


def test_a_faint_edge_is_not_flat():
    image = np.full((16, 16), 100, np.uint8)
    image[:, 8:] += 5
    assert np.linalg.norm(dense_sift(image)) == pytest.approx(1)


def test_every_form_of_a_picture_gives_the_same(grey):
    colour = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA)
    deep = grey.astype(np.uint16)
    for form in (colour, colour[..., :3], grey[..., None], grey / 255, grey * 1.0, deep * 257):
        np.testing.assert_allclose(dense_sift(form), dense_sift(grey), atol=1e-4)


def test_a_batch_equals_its_images(grey):
    batch = np.stack([grey[n : n + 32, n : n + 40] for n in range(0, 100, 20)])
    for image, found in zip(batch, describe_batch(batch), strict=True):
        np.testing.assert_array_equal(found.reshape(-1, 128), dense_sift(image))


@pytest.mark.parametrize(
    "bad", [None, np.zeros(40), np.zeros((20, 20, 2)), np.full((20, 20), np.nan)]
)
def test_what_is_not_a_picture_is_refused(bad):
    with pytest.raises(InputError, match="frame"):
        dense_sift(bad)
