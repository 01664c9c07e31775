"""What a tracker made of its target."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from priortrack.explaining import Transfer, View
from priortrack.figures import atoms_by_class
from priortrack.prior import Prior

_TARGET_COLOUR, _PATCH_COLOUR = "#e8402f", "#1f8fff"
_MOST_ATOMS, _MOST_CLASSES = 150, 16


def draw_transfer(figure: Figure, transfer: Transfer, prior: Prior) -> None:
    figure.set_size_inches(12, 9.5)
    top, middle, bottom = figure.subfigures(3, height_ratios=[2.3, 4.7, 2.5], squeeze=False)[:, 0]
    for axes, view in zip(
        top.subplots(1, len(transfer.views), squeeze=False)[0], transfer.views, strict=True
    ):
        _draw_view(axes, view)
    _draw_codes(middle.subplots(), transfer, prior)

    axes = bottom.subplots()
    shown = np.sort(np.argsort(-transfer.target_shares, kind="stable")[:_MOST_CLASSES])
    places = np.arange(len(shown))
    axes.bar(
        places - 0.2, transfer.patch_shares[shown], 0.4, color=_PATCH_COLOUR, label="the patch"
    )
    axes.bar(
        places + 0.2,
        transfer.target_shares[shown],
        0.4,
        color=_TARGET_COLOUR,
        label="the whole target",
    )
    axes.set_xticks(places, [prior.classes[number] for number in shown])
    axes.set(title="The prior that each class transfers", ylabel="share of the codes")
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def draw_maps(figure: Figure, views: list[View]) -> None:
    names = list(views[0].maps)
    figure.set_size_inches(1.5 * len(views) + 0.5, 1.5 * (len(names) + 1) + 0.3)
    grid = figure.subplots(len(names) + 1, len(views), squeeze=False)
    low, high = np.percentile([view.maps["target"] for view in views], [0.5, 99.5])
    for column, view in zip(grid.T, views, strict=True):
        _draw_view(column[0], view)
        for axes, name in zip(column[1:], names, strict=True):
            axes.imshow(view.maps[name], cmap="gray", vmin=low, vmax=high)
            _strip(axes)
    for axes, name in zip(grid[1:, 0], names, strict=True):
        axes.set_ylabel(name if name == "target" else f"{name} model")


def _draw_view(axes: Axes, view: View) -> None:
    axes.imshow(view.picture)
    for outline, colour in zip(view.outlines, (_TARGET_COLOUR, _PATCH_COLOUR), strict=False):
        axes.add_patch(Polygon(outline, fill=False, edgecolor=colour, linewidth=1.5))
    axes.set_title(f"frame {view.frame}")
    _strip(axes)


def _draw_codes(axes: Axes, transfer: Transfer, prior: Prior) -> None:
    use = transfer.codes.sum(axis=0)
    busiest = np.argsort(-use, kind="stable")[:_MOST_ATOMS]
    groups = [
        (name, kept)
        for name, atoms in atoms_by_class(prior)
        if len(kept := atoms[np.isin(atoms, busiest)])
    ]
    rows = transfer.codes[:, np.concatenate([atoms for _, atoms in groups])].T
    extent = -0.5, transfer.frames[-1] + 0.5, len(rows), 0
    image = axes.imshow(
        rows, cmap="Blues", aspect="auto", extent=extent, interpolation="nearest", vmin=0
    )
    edges = np.cumsum([0, *(len(atoms) for _, atoms in groups)])
    axes.hlines(edges[1:-1], *extent[:2], color="0.6", linewidth=0.5)
    axes.set_yticks((edges[:-1] + edges[1:]) / 2, [name for name, _ in groups])
    axes.set(
        title=f"The blue patch's codes, on the {len(rows)} atoms that it uses most", xlabel="frame"
    )
    axes.figure.colorbar(image, label="size of the coefficient", pad=0.01)


def _strip(axes: Axes) -> None:
    axes.set(xticks=[], yticks=[], frame_on=False)
