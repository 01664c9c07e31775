"""The versions that go into keys."""

import functools
import importlib.metadata

# Raise a number whenever that stage can give another result. tests/test_stage_versions.py holds
# each to a record of its output.
STAGE_VERSIONS = {"descriptors": 1, "dictionary": 1, "codes": 1, "track": 3, "score": 2}

OPENCV = "opencv-contrib-python-headless"
NUMERIC_LIBRARIES = ("numba", "numpy", "scipy")


@functools.cache
def installed(distribution: str) -> str:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return "not installed"


def versions_of(stage: str, *libraries: str) -> dict[str, int | str]:
    """A stage's algorithm version, and those of the libraries that decide its result."""
    return {"algorithm": STAGE_VERSIONS[stage], **{name: installed(name) for name in libraries}}


def environment() -> dict[str, int | str]:
    """What a worker must share with the client for the client's keys to be true of its work."""
    libraries = ("priortrack", "scikit-learn", OPENCV, *NUMERIC_LIBRARIES)
    stages = {f"priortrack's {stage} stage": number for stage, number in STAGE_VERSIONS.items()}
    return {**{name: installed(name) for name in libraries}, **stages}
