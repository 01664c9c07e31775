import click
import pytest

from priortrack.cli.main import priortrack
from priortrack.trackers.registry import DEFAULT_TRACKER


def paths(command, path=()):
    yield path
    for name, inner in (command.commands if isinstance(command, click.Group) else {}).items():
        yield from paths(inner, (*path, name))


@pytest.mark.parametrize("path", list(paths(priortrack)), ids=" ".join)
def test_help_has_an_example_and_names_the_default_tracker(cli, path):
    text = " ".join(cli(*path, "--help").stdout.split())
    assert " ".join(["priortrack", *path]) in text.partition("Example")[2]
    if "module:Class" in text and path != ("explain",):
        assert f"[default: {DEFAULT_TRACKER}]" in text
