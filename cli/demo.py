"""`priortrack demo`."""

from pathlib import Path

import click

from priortrack.cli import options, output

_N_ATOMS = 256


@click.command()
@click.option("--out", default="priortrack-demo", show_default=True, type=Path, metavar="DIR")
@options.workers
def demo(out: Path, workers: int | None) -> None:
    """Learn a small prior, compare trackers on made-up clips, and write a report and a video.

    Nothing is downloaded.

    \b
    Example:
      priortrack demo --out try-it
    """
    import priortrack
    from priortrack import flows
    from priortrack.demo import write_dataset, write_photos
    from priortrack.storage import open_prior
    from priortrack.tables import score_table
    from priortrack.trackers.registry import DEFAULT_TRACKER
    from priortrack.tracking import track_to_files

    photos, clips = write_photos(out / "photos"), write_dataset(out / "demo-clips")
    store, table, video, page = (
        out / name for name in ("store", "track.csv", "track.mp4", "report.html")
    )
    with flows.shared_services():
        learned = flows.learn_prior(
            [photos], "demo", n_atoms=_N_ATOMS, store=store, workers=workers
        )
        click.echo(f"learned {_N_ATOMS} atoms from {learned['n_descriptors']:,} descriptors\n")
        trackers = [DEFAULT_TRACKER, "tvp", "csrt", "kcf"]
        rows = flows.evaluate(
            clips, trackers, prior="demo", report=page, store=store, workers=workers
        )["trackers"]
    output.print_table(score_table(rows))

    (clip,) = priortrack.read_dataset(clips / "cat")
    tracker = priortrack.create_tracker(prior=open_prior("demo", store))
    track_to_files(clip.folder, [(tracker, clip.truth[0])], table, video)
    scores = rows[DEFAULT_TRACKER]["sequences"][clip.name]
    click.echo(
        f"\n{DEFAULT_TRACKER} tracked the cat through {scores['n_frames']} frames: "
        f"success AUC {scores['auc']:.3f}, precision {scores['precision']:.3f}"
    )
    click.echo(f"wrote {page}, {table} and {video}")
