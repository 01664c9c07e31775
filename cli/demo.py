"""`priortrack demo`."""

from pathlib import Path

import click

from priortrack.cli import options


@click.command()
@click.option("--out", default="priortrack-demo", show_default=True, type=Path, metavar="DIR")
@options.workers
def demo(out: Path, workers: int | None) -> None:
    """Learn a small prior, track through a made-up clip and score it, with no download.

    \b
    Example:
      priortrack demo --out try-it
    """
    import numpy as np

    import priortrack
    from priortrack.demo import write_clip, write_photos
    from priortrack.flows import learn_prior
    from priortrack.storage import open_prior
    from priortrack.tracking import track_to_files

    store, table, video = out / "store", out / "track.csv", out / "track.mp4"
    learned = learn_prior(
        [write_photos(out / "photos")], "demo", n_atoms=256, store=store, workers=workers
    )
    click.echo(f"learned 256 atoms from {learned['n_descriptors']:,} descriptors")

    (clip,) = priortrack.read_dataset(write_clip(out / "clip"))
    tracker = priortrack.create_tracker(prior=open_prior("demo", store))
    track_to_files(clip.folder, [(tracker, clip.truth[0])], table, video)
    boxes = np.loadtxt(table, delimiter=",", skiprows=1, usecols=range(2, 6))
    scores = priortrack.score_boxes(boxes, clip.truth)
    click.echo(
        f"tracked {scores.n_frames} frames: success AUC {scores.auc:.3f}, "
        f"precision {scores.precision:.3f}, centre error {scores.centre_error:.1f} px"
    )
    click.echo(f"wrote {table} and {video}")
