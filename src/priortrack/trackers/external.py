"""A user's own tracker, named as `module:Class`, behind our interface."""

import contextlib
import inspect
import json
import os
import pkgutil
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from priortrack.boxes import Box
from priortrack.errors import InputError, WorkError
from priortrack.settings import check_names
from priortrack.trackers.base import Result, Tracker


def import_class(target: str) -> Callable[..., Any]:
    """Its module may be installed, on PYTHONPATH or in the current folder."""
    if target.startswith("__main__:"):
        raise InputError(f"workers cannot import {target}: move the class to a module of its own")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        with contextlib.redirect_stdout(sys.stderr):  # Standard output is for results.
            found = pkgutil.resolve_name(target)
    except Exception as error:
        raise InputError(
            f"cannot import the tracker {target} ({type(error).__name__}: {error}): "
            "name it as module:Class, with the module in this folder or on PYTHONPATH"
        ) from None
    if not all(callable(getattr(found, method, None)) for method in ("init", "update")):
        raise InputError(
            f"the tracker {target} needs the methods init(frame, box) and update(frame)"
        )
    return found


def keywords_of(make: Callable[..., Any]) -> tuple[list[str], bool]:
    """The keywords that a constructor names, and whether it takes any others."""
    named: list[str] = []
    # What goes into **kwargs is usually passed on to a base class.
    for owner in getattr(make, "__mro__", (make, object))[:-1]:
        parameters = inspect.signature(owner).parameters.values()
        named += [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        if not any(p.kind == p.VAR_KEYWORD for p in parameters):
            return named, owner is not make
    return named, True


def check_settings(target: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with text read as JSON where it is that: 3, 0.5, true, [1, 2]."""
    make = import_class(target)
    named, takes_any = keywords_of(make)
    if not takes_any:
        check_names(settings, [name for name in named if name not in ("seed", "prior")])
    try:
        inspect.signature(make).bind(
            **{**settings, **dict.fromkeys({"seed", "prior"} & set(named))}
        )
        return json.loads(json.dumps({name: _parsed(value) for name, value in settings.items()}))
    except TypeError as error:
        raise InputError(f"the settings of {target} will not do ({error}): mend --set") from None


class ExternalTracker(Tracker):
    """Its `update` may return a box, a `Result`, OpenCV's (ok, box), or None for no box."""

    # It may draw on its frames. A caller that times it, and has no other use for them, says so.
    shares_frames = True

    def __init__(
        self, make: Callable[..., Any], settings: Mapping[str, Any], seed: int, prior: Any
    ) -> None:
        named, _ = keywords_of(make)
        extras = {
            name: value for name, value in (("seed", seed), ("prior", prior)) if name in named
        }
        self._make, self._keywords, self.seed = make, {**settings, **extras}, seed

    def _start(self, frame: np.ndarray, box: Box) -> None:
        # Many trackers draw from the global generators, and would not otherwise repeat.
        random.seed(self.seed)
        np.random.seed(self.seed % 2**32)
        with _blamed():
            self._tracker = self._make(**self._keywords)
            self._tracker.init(self._own(frame), box)

    def _follow(self, frame: np.ndarray) -> Result:
        with _blamed():
            answer = self._tracker.update(self._own(frame))
        is_pair = isinstance(answer, tuple) and len(answer) == 2
        found, box = answer if is_pair else (answer is not None, getattr(answer, "box", answer))
        try:
            x, y, w, h = map(float, np.ravel(box) if found else [np.nan] * 4)
        except (TypeError, ValueError):
            raise InputError(f"update must return a box, x, y, w, h, not {answer!r:.60}") from None
        confidence = float(getattr(answer, "confidence", bool(found)))
        lost = bool(getattr(answer, "lost", not found))
        return Result(
            (x, y, w, h), confidence, lost, answer.corners if isinstance(answer, Result) else ()
        )

    def _own(self, frame: np.ndarray) -> np.ndarray:
        return frame.copy() if self.shares_frames else frame


@contextlib.contextmanager
def _blamed() -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise WorkError.caused_by(error) from error


def _parsed(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return json.loads(value.lower() if value.lower() in ("true", "false") else value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value
