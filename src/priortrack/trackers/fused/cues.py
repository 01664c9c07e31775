"""The cheap cues, which look at every place in a view at once, and the peaks that they propose."""

from dataclasses import dataclass

import cv2
import numpy as np

from priortrack.kernels.cells import CELL
from priortrack.kernels.peaks import find_peaks
from priortrack.trackers.fused.colour import ColourModel
from priortrack.trackers.fused.correlation import CorrelationFilter
from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.fused.views import (
    N_CELLS,
    SIDE,
    SQUARED_CELLS,
    View,
    cell_at,
    cut_view,
    target_sides,
)

# For `peaks_of`, where the target is expected near the middle of the view.
NEAR_COSTS = 0.0015 * SQUARED_CELLS
_N_PEAKS = 4
_FIRST_USUAL = 0.7  # Later frames fit less well than the one that the filter learned.
_USUAL_RATE = 0.05
_THUMBNAIL_SIDE, _THUMBNAIL_CONTEXT, _THUMBNAIL_RATE = 10, 1.1, 0.3


@dataclass(frozen=True)
class Look:
    view: View
    spectrum: np.ndarray
    colour_means: np.ndarray
    fits: np.ndarray  # the filter's answer at each cell, where the target's is usually 1
    votes: np.ndarray  # the colours' at each cell, where the target's is usually 0


@dataclass(eq=False, slots=True)
class Peak:
    look: Look
    offset: np.ndarray
    fit: float
    vote: float
    cost: float  # of moving there
    thumbnail: np.ndarray | None = None  # cut when it is first wanted
    verdict: float = 0.5  # The judge's, from 0 to 1. Until it is asked, an even chance.
    first_verdict: float = 0.5  # that of the first frame's classifier

    @property
    def score(self) -> float:
        return self.fit + self.vote - self.cost

    @property
    def state(self) -> np.ndarray:
        return self.look.view.state_at(self.offset)


class Cues:
    """A correlation filter, colour histograms, and a thumbnail of the last few frames."""

    def __init__(
        self, frame: np.ndarray, white: float, state: np.ndarray, settings: FusedSettings
    ) -> None:
        self.target, self._colour_weight = target_sides(state), settings.colour
        view = cut_view(frame, white, state, self.target)
        self._colours = ColourModel(view, self.target)
        self._filter = CorrelationFilter(self.target, settings.stiffness)
        spectrum = self._filter.spectrum(view, self._likelihood(view))
        self._filter.start(spectrum)
        self._usual = max(float(self._filter.respond(spectrum).max()), 1e-9) * _FIRST_USUAL
        self._recent = self._thumbnail(view, np.zeros(2))
        self._n_learned = 1

    def look(
        self, frame: np.ndarray, white: float, state: np.ndarray, as_of_old: bool = False
    ) -> Look:
        view = cut_view(frame, white, state, self.target)
        likelihood = self._likelihood(view)
        spectrum, means = (
            self._filter.spectrum(view, likelihood),
            self._colours.box_means(likelihood),
        )
        fits = self._filter.respond(spectrum, as_of_old) / self._usual
        votes = self._colours.votes(means) * self._colour_weight
        return Look(view, spectrum, means, fits, votes)

    def likeness(self, peak: Peak) -> float:
        """Its correlation with the last few frames. Looks change slowly, and hiding is sudden."""
        return float((self._thumbnail_of(peak) * _unit(self._recent)).sum())

    def learn(self, peak: Peak) -> None:
        look, offset = peak.look, peak.offset
        self._filter.learn(look.spectrum, offset)
        self._colours.learn(look.view, look.colour_means, offset)
        self._recent += _THUMBNAIL_RATE * (self._thumbnail_of(peak) - self._recent)
        self._n_learned += 1
        self._usual *= 1 + max(_USUAL_RATE, 1 / self._n_learned) * (max(peak.fit, 0.1) - 1)

    def revert(self, peak: Peak) -> None:
        """The box had drifted, and the target is at `peak`."""
        self._filter.revert()
        self._recent = self._thumbnail_of(peak).copy()
        self._usual *= min(max(peak.fit, 0.5), 1)

    def _likelihood(self, view: View) -> np.ndarray:
        return self._colours.likelihood(view) * (self._colour_weight > 0)

    def _thumbnail_of(self, peak: Peak) -> np.ndarray:
        if peak.thumbnail is None:
            peak.thumbnail = self._thumbnail(peak.look.view, peak.offset)
        return peak.thumbnail

    def _thumbnail(self, view: View, offset: np.ndarray) -> np.ndarray:
        sides = (self.target * _THUMBNAIL_CONTEXT).astype(int).tolist()
        crop = cv2.getRectSubPix(view.grey, sides, (offset + (SIDE - 1) / 2).tolist())
        small = cv2.resize(crop, (_THUMBNAIL_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        return _unit(small - cv2.mean(small)[0], flat=10)


def peaks_of(look: Look, costs: np.ndarray | float = 0.0) -> list[Peak]:
    """The best few places, best first. `costs` are those of moving to each cell."""
    found, heights = np.empty((_N_PEAKS, 3)), look.fits + look.votes - costs
    peaks = []
    for height, x, y in found[: find_peaks(heights, found)].tolist():
        offset = np.array([(x - N_CELLS // 2) * CELL, (y - N_CELLS // 2) * CELL])
        cell = cell_at(offset)
        fit, vote = float(look.fits[cell]), float(look.votes[cell])
        peaks.append(Peak(look, offset, fit, vote, fit + vote - height))
    return peaks


def _unit(values: np.ndarray, flat: float = 1e-6) -> np.ndarray:
    return values / (cv2.norm(values) + flat)
