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
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.fonttype": "none",  # Text can be edited and searched.
    "text.parse_math": False,  # A class named $x$ is text.
}
_MOST_GROUPS = 16


@contextlib.contextmanager
def figure_file(*paths: Path) -> Iterator[Figure]:
    """A figure that is saved to each path if the block finishes."""
    with contextlib.ExitStack() as stack, matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        for path in paths:
            check_suffix(path, "figure", _SUFFIXES)
        scratches = [stack.enter_context(replacing(path)) for path in paths]
        figure = Figure(layout="constrained", dpi=150)
        yield figure
        for scratch in scratches:
            figure.savefig(scratch)
            figure.set_layout_engine("none")  # Laying it out costs as much as drawing it.


def atoms_by_class(prior: Prior) -> list[tuple[str, np.ndarray]]:
    """Each class's atom numbers, its own most first. Past sixteen, the smaller are joined."""
    labels = np.array(prior.labels)
    order = np.argsort(-prior.class_shares.max(axis=1, initial=0), kind="stable")
    names, sizes = np.unique(labels[labels != ""], return_counts=True)
    shown = sorted(names[np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]])
    groups = [(str(name), order[labels[order] == name]) for name in shown]
    rest = order[~np.isin(labels[order], shown)]
    return groups + [("others", rest)] * bool(len(rest))
