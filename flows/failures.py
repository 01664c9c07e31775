"""What went wrong in an experiment, kept so that the rest of it can finish."""

from typing import Any

from priortrack.errors import InputError, WorkError


class IncompleteError(WorkError):
    """Some sequences or runs failed. The rest are stored, and `result` has their figures."""

    def __init__(self, result: dict[str, Any]) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        failures = self.result["failures"]
        names = ", ".join(dict.fromkeys(failure["sequence"] for failure in failures))
        return f"{names} failed, so means over them are withheld: {failures[0]['error']}"


def list_failures(
    unreadable: dict[str, InputError], failed: dict[tuple[str, str], Exception]
) -> list[dict[str, Any]]:
    """The sequences that cannot be read, then the runs that failed, by sequence and tracker."""
    faults = [
        *(((name, None), error) for name, error in unreadable.items()),
        *((run, failed[run]) for run in sorted(failed)),
    ]
    return [
        {
            "sequence": name,
            "tracker": label,
            "error": str(error),
            "bad_input": isinstance(error, InputError),
        }
        for (name, label), error in faults
    ]
