"""`fused` on clips made from the real sequences, with hiding, speed, turning and cuts.

Also how often it says `lost` while its box is on the target.
"""

from common import DATA, show, timed_track

# isort: split
import sys
from collections import defaultdict

import cv2
import numpy as np

import priortrack
from priortrack.metrics import overlaps

SETTINGS = dict(assignment.split("=") for assignment in sys.argv[1:])
N_SHOWN, N_HIDDEN, N_BACK = 30, 30, 10


def track(frames: list[np.ndarray], truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's overlap with the truth, and whether it was called lost."""
    _, results = timed_track("fused", frames, truth[0], **SETTINGS)
    return overlaps(np.array([r.box for r in results]), truth), np.array([r.lost for r in results])


def region(box: np.ndarray, margin: float) -> tuple[slice, slice]:
    left, top = np.maximum(box[:2] - margin * box[2:], 0).astype(int)
    right, bottom = np.ceil(box[:2] + (1 + margin) * box[2:]).astype(int)
    return slice(top, bottom), slice(left, right)


def covered(frame: np.ndarray, box: np.ndarray, cover: int) -> np.ndarray:
    """The target under flat grey, another part of the picture, or its surroundings painted in."""
    place, (height, width), hidden = region(box, 0.15), frame.shape[:2], frame.copy()
    if cover == 0:
        hidden[place] = 128
    elif cover == 1:
        hidden[place] = np.roll(frame, (height // 2, width // 2), (0, 1))[place]
    else:
        mask = np.zeros((height, width), np.uint8)
        mask[place] = 255
        small = [cv2.resize(a, None, None, 1 / 6, 1 / 6, cv2.INTER_AREA) for a in (frame, mask)]
        hidden[place] = cv2.resize(cv2.inpaint(*small, 2, cv2.INPAINT_TELEA), (width, height))[
            place
        ]
    return hidden


def hide(frames: list, truth: np.ndarray, cover: int, back: int, random: np.random.Generator):
    """The target returns as it is in frame `back`, with the whole picture rolled far off."""
    gone, later = range(N_SHOWN, N_SHOWN + N_HIDDEN), truth[back : back + N_BACK]
    room = -later[:, :2].min(axis=0), frames[0].shape[1::-1] - (later[:, :2] + later[:, 2:]).max(0)
    shift = max(random.uniform(*np.sort(room, axis=0), (3, 2)).astype(int), key=np.linalg.norm)
    clip = frames[:N_SHOWN] + [covered(frames[n], truth[n], cover) for n in gone]
    clip += [np.roll(frame, shift[::-1], (0, 1)) for frame in frames[back : back + N_BACK]]
    overlap, lost = track(clip, np.vstack([truth[: gone.stop], later + np.append(shift, [0, 0])]))
    noticed, found = lost[N_SHOWN : N_SHOWN + 3].any(), (~lost & (overlap > 0.4))[gone.stop :].any()
    was_held = overlap[N_SHOWN - 1] > 0.4 and not lost[N_SHOWN - 1]
    return was_held, noticed, found, noticed and found, lost[N_SHOWN + 3 : gone.stop].mean()


def pasted(frame: np.ndarray, box: np.ndarray, side: int, path: np.ndarray, angles: np.ndarray):
    """The target, cut out at √(w h) = `side` px, moving over its scene. Is it held to the end?"""
    scene = cv2.resize(covered(frame, box, 2), (640, 480))
    sides = np.rint(box[2:] * side / np.sqrt(box[2:].prod())).astype(int)
    sprite, clip = cv2.resize(frame[region(box, 0)], sides, interpolation=cv2.INTER_AREA), []
    for centre, angle in zip(path, angles, strict=True):
        placement = cv2.getRotationMatrix2D((sides - 1) / 2, angle, 1)
        placement[:, 2] += centre - sides / 2
        keep = {"dst": scene.copy(), "borderMode": cv2.BORDER_TRANSPARENT}
        clip.append(cv2.warpAffine(sprite, placement, (640, 480), **keep))
    overlap, _ = track(clip, np.column_stack([path - sides / 2, np.tile(sides, (len(path), 1))]))
    return overlap[-5:].min() > 0.5


def cut_to(others: list[np.ndarray], frames: list[np.ndarray], truth: np.ndarray) -> np.ndarray:
    """Whether each frame after a cut to another video is called lost."""
    clip = frames[:N_SHOWN] + [cv2.resize(other, frames[0].shape[1::-1]) for other in others]
    return track(clip, truth[: len(clip)])[1][N_SHOWN:]


def circle(steps: np.ndarray) -> np.ndarray:
    angles = np.cumsum(steps) / 190
    return [320, 240] + 190 * np.column_stack([np.cos(angles), np.sin(angles)])


hidden, held, alarms, random = defaultdict(list), defaultdict(list), [], np.random.default_rng(0)
sequences, cuts = priortrack.read_dataset(DATA / "sequences"), []
for number, sequence in enumerate(sequences):
    frames, truth = list(sequence.footage.images()), sequence.truth
    overlap, lost = track(frames, truth)
    alarms += lost[overlap > 0.5].tolist()
    for cover, start in enumerate(np.linspace(0, len(frames) - 70, 3).astype(int)):
        for name, back in ("as it was", N_SHOWN), ("30 frames older", N_SHOWN + N_HIDDEN):
            hidden[name].append(hide(frames[start:], truth[start:], cover, back, random))
    other = sequences[number - 2]  # The one before may be another target in the same video.
    cuts += cut_to(list(other.footage[:N_HIDDEN].images()), frames, truth).tolist()
    speeding = circle(40 * np.minimum(np.arange(80) / 60, 1))
    held["20 px, up to 40 px a frame"].append(
        pasted(frames[0], truth[0], 20, speeding, np.zeros(80))
    )
    turning = circle(np.ones(91)), np.linspace(0, 360, 91)
    held["a full turn in 90 frames"].append(pasted(frames[0], truth[0], 60, *turning))

columns, table = ("lost within 3", "found within 10", "both", "later hidden frames lost"), []
for name, rows in hidden.items():
    for clips, chosen in ("all", rows), ("held until hidden", [row for row in rows if row[0]]):
        shares = dict(zip(columns, np.mean(chosen, axis=0)[1:], strict=True))
        table.append({"back elsewhere": name, "clips": f"{clips} ({len(chosen)})", **shares})
show(table)
show([{"motion": name, "clips": len(v), "followed to the end": sum(v)} for name, v in held.items()])
print(f"lost on {np.mean(cuts):.1%} of the {len(cuts)} frames after a cut to another video")
print(f"lost on {np.mean(alarms):.2%} of the {len(alarms):,} frames with an overlap over 0.5")
