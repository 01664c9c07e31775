"""Photos that scikit-image ships, and clips animated from them whose truth is known."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from priortrack.annotations import write_boxes
from priortrack.files import write_bytes
from priortrack.images import read_image

# The clip's cat and coffee table are not among them: the prior never sees the target.
_PHOTOS = {
    "person": ("astronaut.png", "camera.png"),
    "texture": ("brick.png", "coins.png", "gravel.png"),
    "vehicle": ("motorcycle_left.png", "rocket.jpg"),
}
_WIDTH, _HEIGHT = 480, 320
_POST = slice(220, 260)
_TARGET_WIDTH, _TARGET_HEIGHT = 96, 84


@dataclass(frozen=True)
class Hazards:
    """What makes a clip hard, besides the changing light and size that all have."""

    attributes: str = ""  # as benchmarks' codes
    start: float = 0  # along the path, in radians
    speed: float = 1
    size: float = 1
    tilt: float = 10  # degrees
    blur: int = 1  # pixels
    has_post: bool = False  # in front of the path


_HARD_CLIPS = {
    "blurred": Hazards("MB", 0.6, blur=15),
    "darting": Hazards("FM", 0.5, speed=2),
    "hidden": Hazards("OCC", -1, has_post=True),
    "rolling": Hazards("IPR", 3.1, tilt=30),
    "small": Hazards("LR", 0.5, speed=0.5, size=0.3),
}
_HARD_FRAMES = 50


def write_photos(folder: Path) -> Path:
    """Lay the photos out as class folders."""
    for label, names in _PHOTOS.items():
        for name in names:
            write_bytes(folder / label / name, _shipped(name).read_bytes())
    return folder


def write_dataset(folder: Path) -> Path:
    """The sequence `cat`, and shorter ones that are each hard in their own way."""
    write_clip(folder / "cat")
    for name, hazards in _HARD_CLIPS.items():
        write_clip(folder / name, _HARD_FRAMES, hazards)
        write_bytes(folder / "attributes" / f"{name}.txt", hazards.attributes.encode())
    return folder


def write_clip(folder: Path, n_frames: int = 150, hazards: Hazards = Hazards()) -> Path:
    """Write a clip as an OTB sequence."""
    frames, truth = animate(n_frames, hazards)
    for number, frame in enumerate(frames, 1):
        write_bytes(folder / "img" / f"{number:04}.jpg", cv2.imencode(".jpg", frame)[1].tobytes())
    write_boxes(folder / "groundtruth_rect.txt", truth, origin=1)
    return folder


def animate(n_frames: int, hazards: Hazards = Hazards()) -> tuple[list[np.ndarray], np.ndarray]:
    """A cat's face that wanders, tilts and changes size over a panning scene, in changing light."""
    scene = read_image(_shipped("coffee.png")).astype(np.float32)
    face = read_image(_shipped("chelsea.png"))[20:290, 90:400]
    face = cv2.resize(face, (_TARGET_WIDTH, _TARGET_HEIGHT), interpolation=cv2.INTER_AREA)
    down, across = np.ogrid[-1 : 1 : _TARGET_HEIGHT * 1j, -1 : 1 : _TARGET_WIDTH * 1j]
    opacity = np.clip(6 * (1 - across**4 - down**4), 0, 1)
    sprite = np.dstack([face * opacity[..., None], opacity]).astype(np.float32)
    middle = np.array([_TARGET_WIDTH - 1, _TARGET_HEIGHT - 1]) / 2
    post = read_image(_shipped("brick.png"))[:_HEIGHT, _POST]

    random = np.random.default_rng(0)
    frames, truth = [], []
    for phase in hazards.start + hazards.speed * 2 * np.pi * np.arange(n_frames) / 150:
        centre = np.array([240 + 150 * np.sin(phase), 160 + 75 * np.sin(2 * phase)])
        scale = hazards.size * (1 + 0.25 * np.sin(phase))
        tilt = hazards.tilt * np.sin(3 * phase)
        placement = cv2.getRotationMatrix2D(middle.tolist(), tilt, scale)
        placement[:, 2] += centre - 0.5 - middle
        layer = cv2.warpAffine(sprite, placement, (_WIDTH, _HEIGHT))
        view = cv2.getRectSubPix(scene, (_WIDTH, _HEIGHT), (300 - 50 * np.sin(phase), 200))
        light = 1 - 0.35 * np.sin(phase / 2) ** 2
        frame = view * (1 - layer[..., 3:]) + layer[..., :3]
        if hazards.has_post:
            frame[:, _POST] = post
        frame = cv2.blur(frame * light, (hazards.blur, 1))
        frames.append(np.clip(frame + random.normal(0, 2, frame.shape), 0, 255).astype(np.uint8))
        size = scale * np.array([_TARGET_WIDTH, _TARGET_HEIGHT])
        truth.append([*(centre - size / 2), *size])
    return frames, np.array(truth)


def _shipped(name: str) -> Path:
    """Straight from the package's folder: its own loaders may download."""
    spec = importlib.util.find_spec("skimage")
    assert spec is not None
    return Path(str(spec.origin)).parent / "data" / name
