"""The exceptions that users see, and the checks that many modules share."""

import math
import numbers
import traceback
from collections.abc import Collection


class InputError(ValueError):
    """A file, option or array that cannot be used. The message names it and the mend."""


class WorkError(RuntimeError):
    """Good input, but the work could not be finished: a full disk, a lost cluster, a failed run."""

    @classmethod
    def caused_by(cls, error: BaseException) -> "WorkError":
        """One line that says what was raised, and where."""
        place = traceback.extract_tb(error.__traceback__)[-1]
        return cls(f"{type(error).__name__}: {error} (at {place.filename}, line {place.lineno})")


def check_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    """Refuse anything but a finite number from `low` to `high`."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and math.isfinite(value) and low <= value <= high):  # type: ignore[arg-type, operator]
        raise InputError(f"{name} must be a number {_span(low, high)}, not {value!r}")


def check_integer(name: str, value: object, low: int, high: float = math.inf) -> None:
    """Refuse anything but a whole number from `low` to `high`."""
    is_integer = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (is_integer and low <= value <= high):  # type: ignore[operator]
        raise InputError(f"{name} must be a whole number {_span(low, high)}, not {value!r}")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse anything but one of `choices`."""
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


def _span(low: float, high: float) -> str:
    return f"of {low} or more" if high == math.inf else f"from {low} to {high}"
