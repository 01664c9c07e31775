"""A sweep as a whole command: on one worker, on two, again, and with one more value."""

from common import DATA, priortrack_command, show, timed

# isort: split
import tempfile
from pathlib import Path

rows = []


def sweep(name: str, place: Path, n_workers: int, values: str, *more: str) -> None:
    args = DATA / "sequences", "--grid", f"r={values}", "--store", place / "store", *more
    args += "--tracker", "tvp", "--set", "n_particles=200"  # About five minutes of work.
    seconds, result = timed(priortrack_command, "sweep", *args, "--workers", n_workers)
    stages = {kind: counts["computed"] for kind, counts in result["stages"]["by_kind"].items()}
    rows.append({"sweep": name, "seconds": seconds, **stages, "best AUC": result["best"]["auc"]})


def tracks(place: Path) -> dict[Path, bytes]:
    return {path.relative_to(place): path.read_bytes() for path in place.glob("tracks/*/*.txt")}


with tempfile.TemporaryDirectory() as scratch:
    one, two = Path(scratch, "one"), Path(scratch, "two")
    sweep("one worker", one, 1, "0.5,0.8", "--results", one / "tracks")
    sweep("two workers", two, 2, "0.5,0.8", "--results", two / "tracks")
    sweep("again", two, 2, "0.5,0.8")
    sweep("one more value, on two sequences", two, 2, "0.5,0.8,1", "--sequences", "Deer,Skiing")
    show(rows)
    print(f"{rows[0]['seconds'] / rows[1]['seconds']:.2f} times as fast on two workers;", end=" ")
    print(f"{len(tracks(one))} tracks, the same: {tracks(one) == tracks(two)}")
