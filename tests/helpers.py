"""Real processes and small files for the tests."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import psutil
from distributed import Client

from priortrack.trackers.registry import DEFAULT_TRACKER, create_tracker

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"


def bin_path(name):
    return Path(sys.executable).parent / name


def command(*args, **options):
    """Run the installed `priortrack`."""
    line = [str(arg) for arg in (bin_path("priortrack"), *args)]
    return subprocess.run(line, capture_output=True, text=True, timeout=300, **options)


def peak_megabytes(*line, **options):
    """Through a small go-between, for a child's figure starts from its parent's size."""
    code = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1e3)"
    )
    line = [sys.executable, "-c", code, *map(str, line)]
    return float(subprocess.check_output(line, stderr=subprocess.DEVNULL, **options))


def assert_refused(done, *words):
    """Status 2 and one line that has each of the words."""
    assert done.returncode == 2, done.stderr
    (line,) = done.stderr.splitlines()
    for word in words:
        assert str(word) in line


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


def wait_for_port(port):
    def is_open():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(is_open)


@contextlib.contextmanager
def running(*args, **options):
    """A process that is killed at the end, with all that it started."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    with psutil.Popen([str(arg) for arg in args], **options) as process:
        try:
            yield process
        finally:
            for member in [*descendants(process), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()


def descendants(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.children(recursive=True)
    return []


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def listening_hosts(processes):
    hosts = set()
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            connections = process.net_connections()
            hosts |= {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN}
    return hosts


@contextlib.contextmanager
def dask_cluster(folder, n_workers, protocol="tcp", env=None, security=None):
    port = free_port()
    address = f"{protocol}://127.0.0.1:{port}"
    common = ["--host", "127.0.0.1", "--protocol", protocol, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    sizes = ["--nworkers", n_workers, "--nthreads", 1, "--local-directory", folder]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "tests"), **(env or {})}
    with running(bin_path("dask"), "scheduler", "--port", port, *common, env=env):
        wait_for_port(port)
        with running(bin_path("dask"), "worker", address, *common, *sizes, env=env):
            with Client(address, set_as_default=False, security=security) as client:
                client.wait_for_workers(n_workers, timeout=90)
            yield address


@contextlib.contextmanager
def chromium():
    """The system's own, which can reach nothing but loopback."""
    from playwright.sync_api import sync_playwright

    quiet = ["background-networking", "component-update", "sync", "quic", "gpu"]
    args = [f"--disable-{part}" for part in quiet]
    args.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium"), args=args) as browser,
    ):
        yield browser


@contextlib.contextmanager
def page_server(video, work, *args, **options):
    """`priortrack ui`, and the address that it prints."""
    line = bin_path("priortrack"), "ui", video, "--work", work, *args
    options |= {"stdout": subprocess.PIPE, "text": True, "cwd": ROOT / "tests"}
    with running(*line, **options) as process:
        yield process, process.stdout.readline().strip()


def write_video(path, frames, times=None, **turn):
    """Lossless RGB video."""
    times = times or range(0, 40 * len(frames), 40)
    return encode_video(
        path, frames, "libx264rgb", "rgb24", times, crf=0, preset="ultrafast", **turn
    )


def encode_video(
    path,
    frames,
    codec="libx264",
    pixels="yuv420p",
    times=None,
    rotation=0,
    mirrored=False,
    **options,
):
    """Video as cameras write it. `times` are in milliseconds, and `options` are the encoder's."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, {k: str(v) for k, v in options.items()})
        stream.height, stream.width = frames[0].shape[:2]
        tick = Fraction(1, 1000 if times else 25)
        stream.pix_fmt, stream.codec_context.time_base = pixels, tick
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for number, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(image, "bgr24" if image.ndim == 3 else pixels)
            frame.pts, frame.time_base = times[number] if times else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def numbered_frames(n_frames, size=(128, 64)):
    """Each shows its number as eight bars, which survive any codec, over a moving texture."""
    width, height = size
    texture = np.random.default_rng(0).integers(0, 256, (height // 8, width // 4, 3), np.uint8)
    texture = cv2.resize(texture, (2 * width, height))
    frames = [np.roll(texture, n, axis=1)[:, :width].copy() for n in range(n_frames)]
    for number, frame in enumerate(frames):
        bits = number >> (np.arange(width) * 8 // width) & 1
        frame[: height // 4] = 255 * bits[:, None]
    return frames


def number_shown(image):
    height, width = image.shape[:2]
    bars = image[height // 8, width // 16 :: width // 8][:8].mean(axis=1) > 128
    return int(bars @ (1 << np.arange(8)))


def read_rows(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def read_frames(paths):
    return [cv2.imread(str(path)) for path in paths]


def results_of(frames, box, name=DEFAULT_TRACKER, **settings):
    """From the tracker alone, in a plain loop."""
    tracker = create_tracker(name, **settings)
    return [tracker.init(frames[0], box), *map(tracker.update, frames[1:])]


def python_loop(*args, **settings):
    """The same as rows of x, y, w, h, confidence and lost."""
    return [[*one.box, one.confidence, one.lost] for one in results_of(*args, **settings)]


def make_dataset(folder, n_sequences=3, n_frames=6):
    """In `s0`, `s1`, ... the target starts at x = 10, 11, ... and moves 1, 2, ... px a frame."""
    for number in range(n_sequences):
        (images := folder / f"s{number}" / "img").mkdir(parents=True)
        for frame in range(n_frames):
            pixels = np.random.default_rng([number, frame]).integers(0, 256, (48, 64), np.uint8)
            cv2.imwrite(str(images / f"{frame}.png"), pixels)
        rows = [f"{11 + number + (number + 1) * frame},11,20,20\n" for frame in range(n_frames)]
        (images.parent / "groundtruth_rect.txt").write_text("".join(rows))
    return folder


def computed(result):
    """The kinds of stage that a flow computed, with their counts."""
    return {k: n["computed"] for k, n in result["stages"]["by_kind"].items() if n["computed"]}


def figures(result):
    """A flow's rows without their timings."""
    rows = result.get("ranking") or result["trackers"].values()
    return [{k: v for k, v in row.items() if k not in ("fps", "timed_on")} for row in rows]


NOWHERE = "tcp://127.0.0.1:1"  # A scheduler that fails any flow that tries to do work.
