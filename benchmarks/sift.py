"""Dense SIFT against OpenCV's `SIFT.compute` on the same grid."""

from common import photos, show, timed

# isort: split
import cv2
import numpy as np

from priortrack import dense_sift
from priortrack.sift import describe_batch

SIFT = cv2.SIFT_create()


def grid(shape: tuple[int, ...]) -> list[cv2.KeyPoint]:
    """OpenCV's cells are 1.5 times a keypoint's size, so 8/3 gives a 16 px patch."""
    rows, columns = (range(0, side - 15, 8) for side in shape)
    return [cv2.KeyPoint(x + 7.5, y + 7.5, 8 / 3, 0) for y in rows for x in columns]


def compare(name: str, images: list[np.ndarray], describe) -> dict:
    grids = [grid(image.shape) for image in images]
    ours, _ = timed(describe, images, repeats=3)
    theirs, _ = timed(lambda: list(map(SIFT.compute, images, grids)), repeats=3)
    micro = 1e6 / sum(map(len, grids))
    return {
        "input": name,
        "ours, µs": ours * micro,
        "OpenCV, µs": theirs * micro,
        "ratio": theirs / ours,
    }


if __name__ == "__main__":
    images = photos()
    warps = [image[50:82, 50:82].copy() for image in images[:300]]
    show(
        [
            compare("photos", images, lambda images: list(map(dense_sift, images))),
            compare(
                "one 4K frame", [cv2.resize(images[-1], (3840, 2160))], lambda i: dense_sift(i[0])
            ),
            compare("300 warps of 32 px", warps, lambda images: describe_batch(np.array(images))),
        ]
    )
