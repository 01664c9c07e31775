"""`priortrack ui` as a process, and its page in a real browser."""

import base64
import contextlib
import http.client
import signal
import socket
import zipfile
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from helpers import (
    assert_refused,
    encode_video,
    listening_hosts,
    number_shown,
    numbered_frames,
    page_server,
    python_loop,
    read_rows,
    write_video,
)
from playwright.sync_api import expect

from priortrack.identity.versions import STAGE_VERSIONS

expect.set_options(timeout=120_000)  # The first track may have to compile.
NAME = "<b>x<b> & =1+1 a_b% é.mp4"
TIMES = np.cumsum([0, *np.random.default_rng(0).choice([10, 20, 90], 79)]).tolist()


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    """The server of a variable-rate clip whose frames show their numbers, with a slow tracker."""
    folder = tmp_path_factory.mktemp("ui")
    video = encode_video(folder / NAME, numbered_frames(80), times=TIMES, g=12)
    slow = "--tracker", "toy_trackers:Drifter", "--set", "pause=0.04"
    with page_server(video, folder / "work", *slow) as served:
        yield served


class User:
    def __init__(self, page, size):
        self.page, self.size = page, np.array(size)

    def sees(self, number):
        expect(self.page.locator("#picture")).to_have_attribute("data-frame", str(number))

    def reads(self, words):
        expect(self.page.locator("#status")).to_contain_text(words)

    def go_to(self, number):
        self.page.fill("#number", str(number))
        self.page.keyboard.press("Enter")
        self.sees(number)

    def drag(self, start, end):
        """Between two places in the video's own pixels."""
        area = self.page.locator("#picture").bounding_box()
        scale = np.array([area["width"], area["height"]]) / self.size
        start, end = np.array([start, end]) * scale + [area["x"], area["y"]]
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        expect(self.page.locator("#sketch")).to_be_hidden()

    def picture(self):
        address = self.page.evaluate("picture.toDataURL()")
        return cv2.imdecode(np.frombuffer(base64.b64decode(address.split(",")[1]), np.uint8), 1)

    def export(self, format_name):
        self.page.click("#export")
        with self.page.expect_download() as download:
            self.page.click(f"[data-format={format_name}]")
        return download.value

    def rows(self):
        return read_rows(self.export("csv").path())


@contextlib.contextmanager
def visiting(browser, address, size, zoom=1):
    """Fails if the page throws, breaks its own policy or asks any other server."""
    window = {"width": round(1100 / zoom), "height": round(900 / zoom)}
    with browser.new_context(viewport=window, device_scale_factor=zoom) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Content Security" in note.text and faults.append(note))
        page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
        page.goto(address)
        (user := User(page, size)).sees(0)
        yield user
        assert faults == []


@pytest.mark.parametrize(("zoom", "rotation"), [(1, 0), (1.75, -90)])
def test_draw_track_correct_reload_and_export(browser, cli, animation, tmp_path, zoom, rotation):
    frames = [cv2.pyrDown(frame) for frame in animation[0][:14]]
    stored = [np.rot90(frame, -rotation // 90).copy() for frame in frames]
    video, work = write_video(tmp_path / "cat.mov", stored, rotation=rotation), tmp_path / "work"
    with (
        page_server(video, work) as (server, address),
        visiting(browser, address, (240, 160), zoom) as user,
    ):
        user.go_to(4)
        user.drag((108, 70), (158, 114))
        user.drag((70, 60), (20, 20))
        user.page.click("#track")
        user.reads("All tracked")
        boxes = "--box", "108,70,50,44", "--box", "20,20,50,40", "--box-frame", 4
        cli("track", video, *boxes, "--out", tmp_path / "library.csv")
        assert user.export("csv").path().read_text() == (tmp_path / "library.csv").read_text()
        first = read_rows(tmp_path / "library.csv")

        user.go_to(10)
        user.page.keyboard.press("0")
        user.page.keyboard.press("r")
        user.drag((124, 84), (178, 132))
        user.reads("All tracked")
        corrected, box = user.rows(), (124, 84, 54, 48)
        assert corrected[20::2, 2:].tolist() == python_loop(frames[10:], box)
        np.testing.assert_array_equal(corrected[:10], first[:10])
        np.testing.assert_array_equal(corrected[1::2], first[1::2])
        forward, backward = first[10:20:2, 2:].tolist(), python_loop(frames[10:4:-1], box)[:0:-1]
        assert corrected[10:20:2, 2:].tolist() in [forward[:n] + backward[n:] for n in range(6)]

        user.page.reload()
        user.sees(10)
        expect(user.page.locator(".label").first).to_have_text("0 · drawn")
        if rotation:  # The rest does not depend on how the picture is shown.
            return
        server.kill()
        server.wait()
        user.page.click("#on")
        user.reads("Your work is saved")

        with page_server(video, work) as (server, address):
            user.page.goto(address)
            user.reads("All tracked")
            np.testing.assert_array_equal(user.rows(), corrected)
            user.page.keyboard.press("Control+z")
            expect(user.page.locator("#redo")).to_be_enabled()
            np.testing.assert_array_equal(user.rows(), first)
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 0


def test_the_frame_shown_is_the_frame_numbered(browser, numbered):
    with visiting(browser, numbered[1], (128, 64)) as user:

        def assert_shows(number):
            user.sees(number)
            assert number_shown(user.picture()) == number
            assert user.page.input_value("#number") == str(number)
            expect(user.page.locator("#clock")).to_contain_text(f"0:{TIMES[number] / 1000:05.2f}")

        for number in (79, 13, 47, 24, 24):  # Enter frees the keys even if nothing changes.
            user.go_to(number)
            assert_shows(number)
        for key, number in (("ArrowLeft", 23), ("ArrowLeft", 22), ("Shift+ArrowRight", 32)):
            user.page.keyboard.press(key)
            assert_shows(number)
        user.page.evaluate("""for (scrub.value of [70, 3, 61]) {
            scrub.dispatchEvent(new Event("input"));
        }""")
        assert_shows(61)
        user.page.keyboard.press("Space")
        assert_shows(79)
        assert user.page.inner_text("h1") == NAME


def test_watching_stopping_reshaping_and_every_export(browser, numbered):
    with visiting(browser, numbered[1], (128, 64)) as user:
        page = user.page
        user.drag((10, 20), (30, 21))
        user.reads("at least 2 px")
        user.drag((10, 20), (30, 40))
        user.drag((20, 30), (22, 35))  # Move it,
        user.drag((32, 45), (40, 50))  # and pull its corner.
        page.keyboard.press("t")
        expect(page.locator("#picture")).not_to_have_attribute("data-frame", "0")
        page.keyboard.press("t")
        user.reads("Press Track")
        assert number_shown(user.picture()) == int(page.input_value("#number")) > 0
        rows = user.rows()
        assert 1 < len(rows) < 80
        assert rows[:, 2:6].tolist() == [[12 + n, 25, 28, 25] for n in range(len(rows))]

        stem = NAME.removesuffix(".mp4")
        otb = user.export("otb").path().read_text().splitlines()
        assert (len(otb), otb[0], otb[-1]) == (80, "13,26,28,25", "nan,nan,nan,nan")
        assert user.export("mot").path().read_text().startswith("1,1,13,26,28,25,1,")
        assert user.export("coco").suggested_filename.endswith("=1+1 a_b% é.json")
        with zipfile.ZipFile(user.export("got10k").path()) as layout:
            assert layout.read(f"{stem}/{stem}_001.txt").startswith(b"12,25,28,25\n")

        overlay = user.export("video").path().read_bytes()
        player = browser.new_page()
        player.set_content(
            f'<video muted src="data:video/mp4;base64,{base64.b64encode(overlay).decode()}">'
        )
        played = player.eval_on_selector(
            "video", "async (video) => (await video.play(), [video.videoWidth, video.duration])"
        )
        player.close()
        assert played == [128, pytest.approx(TIMES[-1] / 1000, abs=0.1)]

        page.click(".remove")
        expect(page.locator("#export")).to_be_disabled()


def test_lost_frames_show_on_the_timeline_and_a_key_finds_them(browser, animation, tmp_path):
    frames = [cv2.pyrDown(frame) * (n < 5) for n, frame in enumerate(animation[0][:10])]
    with (
        page_server(write_video(tmp_path / "a.mp4", frames), tmp_path / "work") as (_, address),
        visiting(browser, address, (240, 160)) as user,
    ):
        user.drag((96, 59), (144, 101))
        user.page.click("#track")
        user.reads("All tracked")
        user.go_to(0)
        user.page.keyboard.press("d")
        user.sees(5)
        expect(user.page.locator(".label")).to_have_text("0 · lost")
        lane = cv2.imdecode(np.frombuffer(user.page.locator("#lanes canvas").screenshot(), "u1"), 1)
        is_red = lane[-3, lane.shape[1] // 40 :: lane.shape[1] // 10, 2] > 200
        assert is_red.tolist() == [False] * 5 + [True] * 5


def test_saved_legs_are_due_again_once_the_tracker_may_give_others(cli, tmp_path, monkeypatch):
    def track_all(editor, *_):
        if not editor.targets:
            editor.add_target(0, (10, 10, 20, 20))
        n_due.append(editor.snapshot().n_due)
        editor.start()
        editor.wait()

    def is_tracked_again(*args):
        line = "ui", video, "--work", tmp_path / "work", "--tracker", "my_still:Still", *args
        assert cli(*line).returncode == 0
        return bool(n_due.pop())

    video, n_due = encode_video(tmp_path / "a.mp4", numbered_frames(3)), []
    code = "import toy_trackers\nclass Still(toy_trackers.Drifter):\n  def __init__(s, prior):\n"
    (module := tmp_path / "my_still.py").write_text(code + "    super().__init__(0)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("priortrack.cli.page.server.serve", track_all)
    assert is_tracked_again()
    assert not is_tracked_again()
    assert is_tracked_again("--prior", "packaged-random")
    monkeypatch.setitem(STAGE_VERSIONS, "track", STAGE_VERSIONS["track"] + 1)
    assert is_tracked_again()
    module.write_text(code + "    super().__init__(1)\n")
    assert is_tracked_again()


def ask(address, path, method="GET", body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request(method, path, body, {"Content-Type": "application/json", **headers})
        return connection.getresponse().status


def test_only_the_printed_address_is_answered(numbered):
    server, address = numbered
    host, root = urlsplit(address)[1:3]
    assert listening_hosts([server]) == {"127.0.0.1"}
    assert ask(address, root) == ask(address, f"{root}api/state", Origin=f"http://{host}") == 200
    for path in ("/", "/api/state", "/page.js", f"{root[:-2]}/api/state", f"/%C3%A9{root}"):
        assert ask(address, path) == 403
    for stranger in ({"Host": "example.com"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"}):
        assert ask(address, f"{root}api/undo", "POST", **stranger) == 403
    for path in ("../routes.py", "%2e%2e/routes.py", "/etc/hostname", "docs"):
        assert ask(address, root + path) == 404


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("GET", "frames/80", None),
        ("GET", "frames/-1/boxes", None),
        ("GET", "export/other", None),
        ("POST", "targets/new/0", "[1, 2, 3]"),
        ("POST", "targets/new/80", "[1, 2, 3, 4]"),
        ("PUT", "targets/-1/0", "[1, 2, 3, 4]"),
        ("DELETE", "targets/7", None),
    ],
)
def test_a_bad_request_is_refused(numbered, method, path, body):
    assert ask(numbered[1], f"{urlsplit(numbered[1]).path}api/{path}", method, body) == 400


def test_bad_input_is_one_line(cli, clip, tmp_path):
    work = "--work", tmp_path / "work"
    assert_refused(cli("ui", tmp_path / "missing.mp4", *work), "missing.mp4")
    assert_refused(cli("ui", "camera:0", *work), "is live")
    assert_refused(cli("ui", clip, "--work", tmp_path), tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_refused(cli("ui", clip, "--port", taken.getsockname()[1], *work), "--port")
