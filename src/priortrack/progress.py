"""Progress on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(label: str, unit: str, total: int | None = None) -> Any:
    """A bar that shows once work is under way, so that a refusal stays a single line."""
    interval = 0.1 if sys.stderr.isatty() else 10  # A log file needs few updates.
    return tqdm(desc=label, total=total, unit=f" {unit}", delay=0.1, mininterval=interval)
