"""The tracker's side of TraX, the protocol by which the VOT toolkit drives one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from priortrack.adapters.toolkits import startable
from priortrack.errors import InputError, WorkError
from priortrack.images import read_image
from priortrack.trackers.base import Result, Tracker

try:
    import trax
except ImportError:
    raise InputError("the TraX library is not installed: install the package vot-trax") from None


def serve(make_tracker: Callable[[], Tracker], name: str) -> None:
    """Answer on the standard streams, or on the socket that the toolkit names, until it quits."""
    try:
        # The toolkit's side turns polygons and masks into the rectangles that we ask for.
        server = trax.Server(
            [trax.Region.RECTANGLE], [trax.Image.PATH], tracker_name=name, multiobject=True
        )
        try:
            _answer(server, make_tracker)
        except (InputError, WorkError) as error:
            server.quit(reason=str(error))
            raise
        server.quit()
    except trax.TraxException as error:
        raise WorkError(
            f"TraX broke off ({error}): the VOT toolkit must run this command"
        ) from None


def _answer(server: Any, make_tracker: Callable[[], Tracker]) -> None:
    trackers: list[Tracker] = []
    while (request := server.wait()).type != trax.TraxStatus.QUIT:
        frame = read_image(Path(request.image[trax.ImageChannel.COLOR].path()))
        if request.type == trax.TraxStatus.INITIALIZE:
            trackers = []
        results = [tracker.update(frame) for tracker in trackers]
        for region, _ in request.objects or []:  # A target may join at any frame.
            if region.type != trax.Region.RECTANGLE:
                raise InputError("the toolkit sent a target with no region: check the ground truth")
            trackers.append(make_tracker())
            results.append(trackers[-1].init(frame, startable(region.bounds())))
        server.status([(_region(one), {"confidence": one.confidence}) for one in results])


def _region(result: Result) -> Any:
    return trax.Rectangle.create(*np.nan_to_num(result.box).tolist())
