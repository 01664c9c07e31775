"""Small and large inputs that nothing was tuned to, from Python, each against its peer."""

from common import real_descriptors, show, timed, timed_track

# isort: split
import cv2
import numpy as np

from priortrack import ElasticNetCoder, demo

frames, truth = demo.animate(60)


def scene(height: int, target: float) -> tuple[list[np.ndarray], np.ndarray]:
    """The demo in 16:9 frames, enlarged until its target is `target` px wide, and mirrored out."""
    zoom, size = target / truth[0, 2], np.array([height * 16 // 9, height])
    shift = size / 2 - zoom * np.array([300, 160])
    placement = np.column_stack([zoom * np.eye(2), shift])
    blurred = (cv2.GaussianBlur(frame, (0, 0), 0.4 / zoom) for frame in frames)
    shown = [
        cv2.warpAffine(frame, placement, size.tolist(), borderMode=cv2.BORDER_REFLECT)
        for frame in blurred
    ]
    return shown, truth[0] * zoom + [*shift, 0, 0]


timed_track("fused", *scene(240, 40))  # Loads the kernels.
rows, updates = [], {}
for height, target in (
    (240, 20),
    (240, 60),
    (480, 60),
    (480, 133),
    (2160, 20),
    (2160, 270),
    (2160, 600),
):
    shown, box = scene(height, target)
    peer = timed_track("csrt", shown[:20], box)[0][1:].mean()
    row = {"frame": f"{height}p", "target, px": target, "CSRT, ms": peer * 1e3}
    for name, count in ("fused", 60), ("tvp", 21), ("psp", 21):
        timed_track(name, shown[:2], box)
        runs = [timed_track(name, shown[:count], box)[0] for _ in range(1 + 2 * (name == "fused"))]
        updates[name, height, target] = min(times[1:].mean() for times in runs)
        row[f"{name}, times as fast"] = peer / updates[name, height, target]
    rows.append(row)
show(rows)
for small, large in (60, 270), (133, 600):
    ratio = updates["fused", 2160, large] / updates["fused", 480, small]
    print(
        f"fused, a {small} px target at 480p: the same scene in 4K takes {ratio:.2f} times as long"
    )

rows, descriptors = [], real_descriptors(9096)
for n_atoms in 256, 4096:
    atoms, batch = descriptors[:n_atoms], descriptors[-5000:]
    ours, theirs = (
        timed(ElasticNetCoder(atoms, 0.15, 0.01, solver=solver).encode, batch, repeats=2)[0]
        for solver in ("native", "spams")
    )
    rows.append({"atoms": n_atoms, "coder, µs": ours / 5e-3, "times SPAMS": theirs / ours})
show(rows)
