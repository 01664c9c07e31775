"""`priortrack ui`."""

from pathlib import Path
from typing import Any

import click

from priortrack.cli.targets import choose_tracker, tracker_options


@click.command()
@click.argument("video")
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="[default: any free one]")
@click.option(
    "--work",
    type=Path,
    metavar="FILE",
    help="Where the boxes and tracks are saved.  [default: in your data folder]",
)
@tracker_options
def ui(video: str, port: int, work: Path | None, seed: int, **choices: Any) -> None:
    """Draw boxes in your browser, watch them being tracked, correct them and export.

    VIDEO is a video or a folder of frames. Work is saved as you go, and is there again when you
    open the same video.

    \b
    Example:
      priortrack ui clip.mp4
    """
    import contextlib

    from priortrack.cli.page.server import serve
    from priortrack.editor import Editor
    from priortrack.identity.trackers import tracker_key
    from priortrack.saved_work import SavedWork
    from priortrack.sources import open_seekable

    source = open_seekable(video, threaded=True)
    spec, prior = choose_tracker(**choices)
    spec.create(seed, prior)  # A bad setting is refused here, not in the page.

    def announce(address: str) -> None:
        click.echo(address)
        click.echo(f"open that address; Ctrl-C ends it; work is saved in {saved.path}", err=True)

    with (
        contextlib.closing(SavedWork(source, tracker_key(spec, seed, prior), work)) as saved,
        contextlib.closing(Editor(source, lambda: spec.create(seed, prior), saved)) as editor,
    ):
        serve(editor, port, announce)
