"""Boxes and frames that break other trackers, through Python and the command line."""

import io

import cv2
import numpy as np
import pytest
from helpers import assert_refused, encode_video, python_loop, read_rows, write_video
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from PIL import Image

import priortrack
from priortrack import InputError, create_tracker
from priortrack.metrics import overlaps
from priortrack.trackers import registry
from priortrack.tracking import follow

BOX = (32, 24, 48, 42)
# OpenCV's trackers keep their own limits.
PEERS, FIXED_SIZE = {"csrt", "kcf", "mil"}, {"kcf", "mil"}


@pytest.fixture(scope="module", params=list(registry.BUILT_IN))
def name(request):
    return request.param


@pytest.fixture(scope="module")
def frames(animation):
    """The demo's first three frames, halved and cut to 120x90."""
    return [cv2.pyrDown(frame)[35:125, 64:184].copy() for frame in animation[0][:3]]


@pytest.fixture(scope="module")
def expected(name, frames):
    return python_loop(frames, BOX, name)


@pytest.fixture
def command(cli, name, tmp_path):
    def call(source, box=BOX):
        text = box if isinstance(box, str) else ",".join(map(str, box))
        return cli("track", source, "--box", text, "--tracker", name, "--out", tmp_path / "o.csv")

    return call


@pytest.fixture
def track(command, name, tmp_path):
    """A source's rows from the command, which must be those from Python."""

    def call(source, box=BOX):
        done = command(source, box)
        assert done.returncode == 0, done.stderr
        rows = read_rows(tmp_path / "o.csv")[:, 2:].tolist()
        assert rows == python_loop([f.image for f in priortrack.open_source(source)], box, name)
        return rows

    return call


def write_folder(folder, frames, suffix=".png"):
    folder.mkdir()
    for number, frame in enumerate(frames):
        (folder / f"{number}{suffix}").write_bytes(cv2.imencode(suffix, frame)[1])
    return folder


def assert_sound(rows):
    rows = np.array(rows)
    assert np.isfinite(rows).all()
    assert (rows[:, 2:4] > 0).all()
    assert ((rows[:, 4] >= 0) & (rows[:, 4] <= 1)).all()


def assert_close(rows, expected):
    assert overlaps(np.array(rows)[:, :4], np.array(expected)[:, :4]).min() > 0.7


def test_a_box_half_outside_the_frame_is_tracked(name, track, frames, tmp_path):
    if name == "mil":
        pytest.skip("it refuses such a box")
    box = (-24, 24, 48, 42)
    rows = track(write_folder(tmp_path / "in", [frame[:, 56:] for frame in frames[:1] * 3]), box)
    assert_sound(rows)
    assert overlaps(np.array(rows)[-1:, :4], np.array([box]))[0] > 0.3


def test_a_target_may_walk_out_of_the_frame(track, frames, tmp_path):
    wide = cv2.copyMakeBorder(frames[0], 0, 0, 0, 120, cv2.BORDER_CONSTANT, value=(90, 90, 90))
    walk = [wide[:, shift : shift + 120] for shift in range(30, 100, 8)]
    assert_sound(track(write_folder(tmp_path / "in", walk), (2, 24, 48, 42)))


@pytest.mark.parametrize("box", [(50, 5, 2, 80), (50, 40, 4, 4), (0, 0, 120, 90)])
def test_a_thin_tiny_or_whole_box_is_tracked_or_refused_by_a_peer(
    name, command, track, frames, tmp_path, box
):
    folder = write_folder(tmp_path / "in", frames[:2])
    try:
        python_loop(frames[:1], box, name)
    except InputError as error:
        message = str(error)
    else:
        return assert_sound(track(folder, box))
    assert name in PEERS
    assert_refused(command(folder, box), message)
    return None


def test_any_spelling_of_a_box_gives_the_same_track(name, command, frames, expected, tmp_path):
    for box in (list(BOX), np.array(BOX, np.int32), np.array([BOX], np.uint8)):
        assert python_loop(frames[:2], box, name) == expected[:2]
    command(write_folder(tmp_path / "in", frames), "10.5,20.25,30,40")
    rows = read_rows(tmp_path / "o.csv")[:, 2:].tolist()
    assert rows == python_loop(frames, np.float32([10.5, 20.25, 30, 40]), name)
    assert rows[0][:4] == [10.5, 20.25, 30, 40]


@pytest.mark.parametrize(
    "box", [(5, 6, 0, 9), (5, 6, 9, -3), (np.nan, 6, 9, 9), (5, 6, 9), (120, 6, 9, 9)], ids=str
)
def test_an_impossible_box_is_shown_with_the_frames_size(name, command, frames, tmp_path, box):
    text = ",".join(map(str, box))
    with pytest.raises(InputError, match=f"{text}.*120x90"):
        create_tracker(name).init(frames[0], box)
    assert_refused(command(write_folder(tmp_path / "in", frames[:1]), box), text, "120x90")


def test_the_box_follows_a_target_that_doubles_in_size(name, command, animation, tmp_path):
    if name in FIXED_SIZE:
        pytest.skip("it has no model of size")
    zooms = (cv2.getRotationMatrix2D((240, 160), 0, 2 ** (n / 99) / 2) for n in range(100))
    views = [cv2.warpAffine(animation[0][0], zoom, (480, 320))[80:240, 140:340] for zoom in zooms]
    command(write_folder(tmp_path / "in", views, ".bmp"), (76, 59, 48, 42))
    assert read_rows(tmp_path / "o.csv")[-1, 4] == pytest.approx(96, rel=0.15)


def test_black_frames_leave_the_box_its_size(track, frames, tmp_path):
    rows = track(write_folder(tmp_path / "in", [frames[0], *[0 * frames[0]] * 3]))
    assert rows[-1][2:4] == pytest.approx(BOX[2:], rel=0.15)


def test_every_form_of_a_picture_gives_the_same_track(name, track, frames, expected, tmp_path):
    grey = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames]
    in_grey = python_loop([cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) for frame in grey], BOX, name)
    assert python_loop(grey, BOX, name) == in_grey
    assert python_loop([frame[..., None] for frame in grey], BOX, name) == in_grey
    assert track(write_folder(tmp_path / "grey", grey)) == in_grey

    with_alpha = [np.dstack([frame, frame[..., 0]]) for frame in frames]
    assert python_loop(with_alpha, BOX, name) == expected
    assert track(write_folder(tmp_path / "alpha", with_alpha)) == expected

    views = [np.repeat(frame[::-1], 2, axis=1)[::-1, ::2] for frame in frames]
    for view in views:
        view.flags.writeable = False
    assert python_loop(views, BOX, name) == expected


@pytest.mark.parametrize("scale", [np.uint16(257), np.uint16(16), np.float32(1 / 255)])
def test_deep_and_float_frames_are_tracked_as_well(track, frames, expected, tmp_path, scale):
    folder = write_folder(tmp_path / "in", [frame * scale for frame in frames], ".tiff")
    assert next(iter(priortrack.open_source(folder))).image.dtype == scale.dtype
    assert_close(track(folder), expected)


def test_frames_are_in_numeric_order_without_strays_under_any_path(
    track, frames, expected, tmp_path
):
    (folder := tmp_path / "my clip é 中").mkdir()
    for file, frame in zip(("1.png", "2.PNG", "10.png"), frames, strict=True):
        (folder / file).write_bytes(cv2.imencode(".png", frame)[1])
    for stray in ("Thumbs.db", "._1.png", "notes.txt"):
        (folder / stray).write_bytes(b"not a frame")
    assert track(folder) == expected


def test_boxes_refer_to_the_upright_picture(name, track, frames, expected, tmp_path):
    sideways = [np.rot90(frame).copy() for frame in frames]
    assert track(write_video(tmp_path / "é 中.mov", sideways, rotation=-90)) == expected

    (folder := tmp_path / "photos").mkdir()
    (exif := Image.Exif())[0x0112] = 6  # Turn it clockwise.
    upright = []
    for number, frame in enumerate(sideways):
        Image.fromarray(frame[..., ::-1]).save(data := io.BytesIO(), "JPEG", exif=exif)
        (folder / f"{number}.JPG").write_bytes(data.getvalue())
        stored = cv2.imread(str(folder / f"{number}.JPG"), cv2.IMREAD_IGNORE_ORIENTATION | 1)
        upright.append(np.rot90(stored, -1))
    assert track(folder) == python_loop(upright, BOX, name)


def test_a_variable_rate_gives_every_frame_once(track, frames, expected, tmp_path):
    assert track(write_video(tmp_path / "a.mp4", frames, times=[0, 5, 900])) == expected


@pytest.mark.parametrize("fault", ["cut video", "bad JPEG", "cut JPEG", "new size"])
def test_a_bad_frame_is_named_and_the_rows_so_far_kept(name, command, frames, tmp_path, fault):
    if fault == "cut video":
        source = encode_video(tmp_path / "a.mkv", frames + frames[:1], "ffv1", "bgr0")
        source.write_bytes(source.read_bytes()[: source.stat().st_size * 5 // 8])
    else:
        source = write_folder(tmp_path / "in", frames, ".jpg")
        (source / "2.jpg").write_bytes(
            {
                "bad JPEG": b"not a picture",
                "cut JPEG": (source / "2.jpg").read_bytes()[:-1000],
                "new size": cv2.imencode(".jpg", frames[2][:80])[1],
            }[fault]
        )
    rows = []
    with pytest.raises(InputError, match="frame 2"):
        rows.extend(follow(priortrack.open_source(source), [(create_tracker(name), BOX)]))
    done = command(source)
    assert (done.returncode, "frame 2" in done.stderr) == (2, True)
    kept = read_rows(tmp_path / "o.partial.csv")[:, 2:6].tolist()
    assert kept == [list(result.box) for _, (result,) in rows]
    assert len(kept) == 2


@st.composite
def any_clip(draw):
    """Three frames of one shape and type: noise, flat, or a few values from the type's far ends."""
    shape = draw(st.tuples(st.integers(1, 60), st.integers(1, 60)))
    shape += draw(st.sampled_from([(), (1,), (3,), (3,), (4,)]))
    kind = draw(st.sampled_from(["u1", "u1", "u2", ">u2", "i1", "i4", "u8", "f2", "f4", "f8"]))
    noise = np.random.default_rng(0).integers(0, 128, (3, *shape)).astype(kind)
    finite = {"allow_nan": False, "allow_infinity": False}
    return draw(st.just(noise) | arrays.arrays(kind, (3, *shape), elements=finite))


@settings(max_examples=40)
@given(
    clip=any_clip(),
    box=st.tuples(*[st.floats(-20, 30)] * 2, *[st.floats(2, 70)] * 2)
    | st.tuples(*[st.floats(2, 9) | st.floats()] * 4),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_box_and_frame_give_a_finite_box_or_an_input_error(name, clip, box):
    few = {"n_particles": 10} if "n_particles" in registry.setting_names(name)[0] else {}
    try:
        rows = python_loop(clip, box, name, **few)
    except InputError:
        return
    assert_sound(rows)
