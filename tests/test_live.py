"""Streams, pipes and cameras, and what an interrupted `track` leaves."""

import contextlib
import http.server
import os
import signal
import subprocess
import threading

import av
import cv2
import pytest
from helpers import (
    assert_refused,
    bin_path,
    encode_video,
    number_shown,
    numbered_frames,
    read_rows,
    running,
    wait_until,
)

import priortrack
from priortrack.sources import live

DRIFT = "--tracker", "toy_trackers:Drifter", "--box", "10,20,30,30"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Eight seconds, which is more than FFmpeg listens to before it starts."""
    return encode_video(tmp_path_factory.mktemp("live") / "a.ts", numbered_frames(200), g=10, bf=0)


@contextlib.contextmanager
def broadcasting(data, then_stall=False):
    """A loopback address that sends `data` with no length, as a camera would."""
    over = threading.Event()

    class Sender(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
                over.wait(60 * then_stall)
                self.wfile.write(b"0\r\n\r\n")

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Sender) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            over.set()
            server.shutdown()


def test_a_stream_gives_its_frames_with_their_times(recording):
    with broadcasting(recording.read_bytes()) as host:
        frames = list(priortrack.open_source(f"http://{host}/live"))
    assert [number_shown(frame.image) for frame in frames] == list(range(200))
    assert [frame.time * 25 for frame in frames] == list(range(200))


def test_a_web_cameras_stream_of_jpegs_is_read():
    jpegs = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in numbered_frames(9)]
    part = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
    with broadcasting(b"".join(part % (len(jpeg), jpeg) for jpeg in jpegs)) as host:
        frames = priortrack.open_source(f"http://{host}/video")
        assert [number_shown(frame.image) for frame in frames] == list(range(9))


def test_a_range_of_a_stream_is_tracked(cli, recording, tmp_path):
    out = tmp_path / "out.csv"
    with broadcasting(recording.read_bytes(), then_stall=True) as host:
        done = cli("track", f"http://{host}/", *DRIFT, "--start", 5, "--end", 9, "--out", out)
        backward = cli("track", f"http://{host}/", *DRIFT, "--box-frame", 5, "--out", out)
    assert done.returncode == 0
    assert read_rows(out)[:, [0, 2]].tolist() == [[5 + n, 10 + n] for n in range(5)]
    assert_refused(backward, "is live", "record it")


def test_a_stream_that_falls_silent_is_an_error(cli, recording, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "_SILENCE", 1.0)
    with broadcasting(recording.read_bytes(), then_stall=True) as host:
        done = cli("track", f"http://{host}/", *DRIFT, "--out", tmp_path / "out.csv")
    assert (done.returncode, "broke off at frame" in done.stderr) == (2, True)
    assert len(read_rows(tmp_path / "out.partial.csv")) > 190


@pytest.mark.parametrize("box", [DRIFT, ()])
def test_a_streams_password_stays_out_of_messages(cli, tmp_path, box):
    with broadcasting(b"no video") as host:
        address = f"http://me:secret@{host}/cam?key=secret"
        done = cli("track", address, *box, "--out", tmp_path / "out.csv")
    assert_refused(done, f"http://{host}/cam")
    assert "secret" not in done.stderr


def test_playlists_do_not_cross_between_disk_and_network(recording, tmp_path):
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\n{}\n#EXT-X-ENDLIST\n".format

    def n_frames(source):
        with contextlib.suppress(priortrack.InputError):
            return len(list(priortrack.open_source(source)))

    with broadcasting(recording.read_bytes()) as host:
        for segment, on_disk, on_network in (
            (recording.as_uri(), 200, None),
            (f"http://{host}/a.ts", None, 200),
        ):
            (tmp_path / "list.m3u8").write_text(playlist(segment))
            assert n_frames(tmp_path / "list.m3u8") == on_disk
            with broadcasting(playlist(segment).encode()) as lister:
                assert n_frames(f"http://{lister}/list.m3u8") == on_network


def test_a_pipe_is_read_once(recording, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[recording.read_bytes()], daemon=True).start()
    assert [number_shown(f.image) for f in priortrack.open_source(pipe)] == list(range(200))


def test_a_camera_is_opened_by_its_number(cli, recording, tmp_path, monkeypatch):
    capture, out = cv2.VideoCapture, tmp_path / "out.csv"
    monkeypatch.setattr(cv2, "VideoCapture", lambda n: capture(str(recording)) if n else capture())
    assert cli("track", "camera:1", *DRIFT, "--end", 9, "--times", "--out", out).returncode == 0
    times = read_rows(out)[:, -1].tolist()
    assert (len(times), times[0], times) == (10, 0, sorted(set(times)))
    assert_refused(cli("track", "camera:0", *DRIFT, "--out", out), "camera:0", "plugged in")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_keeps_the_rows_and_spares_finished_files(recording, tmp_path, stop):
    out, video, partial = (tmp_path / name for name in ("a.json", "a.mp4", "a.partial.csv"))
    for path in (out, video):
        path.write_text("finished")
    line = "track", recording, *DRIFT, "--set", "pause=0.05", "--out", out, "--video", video
    options = {"cwd": os.path.dirname(__file__), "stderr": subprocess.PIPE, "text": True}
    with running(bin_path("priortrack"), *line, **options) as process:
        wait_until(lambda: partial.exists() and partial.read_text().count("\n") > 3)
        process.send_signal(stop)
        message = process.communicate()[1]
    rows = read_rows(partial)
    assert rows[:, [0, 2]].tolist() == [[n, 10 + n] for n in range(len(rows))]
    assert out.read_text() == video.read_text() == "finished"
    if stop == signal.SIGINT:
        assert (process.returncode, str(partial) in message) == (130, True)
        with av.open(str(tmp_path / "a.partial.mp4")) as kept:
            assert len(rows) - len(list(kept.decode())) in (0, 1)
