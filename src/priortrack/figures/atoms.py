"""A prior's atoms as SIFT glyphs, and its learning curve."""

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from priortrack.figures import atoms_by_class
from priortrack.prior import Prior

_CELL = 11  # pixels
_GAP = 4
_COLUMNS = 36
_MOST_ROWS = 12  # for one class


def glyphs(atoms: np.ndarray) -> np.ndarray:
    """(n, side, side) pictures from -1 to 1: in each of 4 x 4 cells, a ray for each gradient."""
    rays, middle = np.zeros((8, _CELL, _CELL), np.uint8), _CELL // 2
    for ray, angle in zip(rays, np.arange(8) * np.pi / 4, strict=True):
        step = np.array([np.cos(angle), np.sin(angle)])
        start, end = (np.round(middle + reach * step).astype(int).tolist() for reach in (1, middle))
        cv2.line(ray, start, end, 1)
    scaled = atoms / np.maximum(np.abs(atoms).max(axis=1, keepdims=True), 1e-30)
    pictures = np.einsum("nrco,oyx->nrycx", scaled.reshape(-1, 4, 4, 8), rays)
    return pictures.reshape(len(atoms), 4 * _CELL, 4 * _CELL)


def draw_prior(figure: Figure, prior: Prior) -> None:
    groups = atoms_by_class(prior)
    sheets = [
        _sheet(glyphs(prior.atoms[members[: _COLUMNS * _MOST_ROWS]])) for _, members in groups
    ]
    heights = [12 * sheet.shape[0] / sheet.shape[1] for sheet in sheets]
    figure.set_size_inches(12.2, sum(heights) + 0.3 * len(groups) + 3)
    *rows, bottom = figure.subplots(len(groups) + 1, height_ratios=[*heights, 2])
    figure.suptitle("Each ray is a gradient direction: blue is positive, red negative")
    for axes, sheet, (name, members) in zip(rows, sheets, groups, strict=True):
        axes.imshow(sheet, cmap="RdBu", vmin=-0.7, vmax=0.7)
        cut = f", the first {_COLUMNS * _MOST_ROWS}" if len(members) > _COLUMNS * _MOST_ROWS else ""
        axes.set_title(f"{name}: {len(members)} atoms{cut}")
        axes.set_axis_off()
    _draw_curve(bottom, prior)


def _sheet(pictures: np.ndarray) -> np.ndarray:
    padding = (0, -len(pictures) % _COLUMNS), (0, _GAP), (0, _GAP)
    padded = np.pad(pictures, padding, constant_values=np.nan)
    rows = padded.reshape(-1, _COLUMNS, *padded.shape[1:])
    return np.vstack([np.hstack(row) for row in rows])


def _draw_curve(axes: Axes, prior: Prior) -> None:
    if not prior.details.get("curve"):
        axes.set_title("This prior was not learned in steps, so it has no learning curve")
        axes.set_axis_off()
        return
    batches, objectives = np.array(prior.details["curve"]).T
    # The first batch holds the starting atoms themselves, so its objective is too good.
    axes.plot(
        np.cumsum(batches)[1:] / 1000,
        objectives[1:],
        marker=".",
        label="each batch, before its update",
    )
    axes.axhline(
        prior.details["held_out_objective"], color="0.4", ls="--", label="held out, at the end"
    )
    axes.set(
        title="Learning curve", xlabel="thousands of descriptors coded", ylabel="mean of eq. 1"
    )
    axes.legend(frameon=False)
