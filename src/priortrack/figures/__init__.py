"""Figures, drawn with Matplotlib and no display."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from priortrack.files import check_suffix, replacing
from priortrack.prior import Prior

_SUFFIXES = (".png", ".pdf", ".svg")
_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "font.size": 9,
    "text.parse_math": False,  # A class named $x$ is text.
}
_MOST_GROUPS = 16


@contextlib.contextmanager
def figure_file(path: Path) -> Iterator[Figure]:
    """A figure that is saved if the block finishes."""
    check_suffix(path, "figure", _SUFFIXES)
    with replacing(path) as scratch, matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(layout="constrained", dpi=150)
        yield figure
        figure.savefig(scratch)


def atoms_by_class(prior: Prior) -> list[tuple[str, np.ndarray]]:
    """Each class's atom numbers, its own most first. Past sixteen, the smaller are joined."""
    labels = np.array(prior.labels)
    order = np.argsort(-prior.class_shares.max(axis=1, initial=0), kind="stable")
    names, sizes = np.unique(labels[labels != ""], return_counts=True)
    shown = sorted(names[np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]])
    groups = [(str(name), order[labels[order] == name]) for name in shown]
    rest = order[~np.isin(labels[order], shown)]
    return groups + [("others", rest)] * bool(len(rest))
