"""Frames from files: every one once, upright, at its true time, and the same however reached."""

import itertools
import struct
import threading
import time
import zlib
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from helpers import encode_video, number_shown, numbered_frames, write_video

import priortrack
from priortrack import InputError
from priortrack.frames import check_frame
from priortrack.images import read_image
from priortrack.sources import open_seekable, seeking
from priortrack.sources.decoding import Video
from priortrack.sources.frame_index import Index

N_FRAMES = 50
FRAMES = numbered_frames(N_FRAMES)
UNEVEN = np.cumsum([0, *np.random.default_rng(0).choice([10, 40, 250], N_FRAMES - 1)]).tolist()
QUIET_X265 = "log-level=none:keyint=12:min-keyint=12:pools=1"
KINDS = {
    "b-frames.mp4": {"g": 12, "bf": 3},
    "uneven.mp4": {"g": 12, "bf": 3, "times": UNEVEN},
    "uneven.mkv": {"g": 12, "times": UNEVEN},
    "open-gop.mp4": {"x264-params": "open-gop=1:keyint=12:b-adapt=0"},
    "refresh.mkv": {"x264-params": "intra-refresh=1:keyint=12"},
    "interlaced.ts": {"g": 12, "x264-params": "interlaced=1"},
    "broadcast.ts": {"g": 12},
    "flash.flv": {"g": 12},
    "reordered.avi": {"g": 12, "x264-params": "b-adapt=0"},
    "bare.h264": {"g": 12},
    "ten-bit.mp4": {"codec": "libx265", "pixels": "yuv420p10le", "x265-params": QUIET_X265},
    "vp9.webm": {"codec": "libvpx-vp9", "g": 12, "deadline": "realtime", "times": UNEVEN},
    "vp8.webm": {"codec": "libvpx", "g": 12, "deadline": "realtime"},
    "xvid.avi": {"codec": "mpeg4", "g": 12},
    "dvd.mpg": {"codec": "mpeg2video", "g": 12, "bf": 2},
    "motion-jpeg.mov": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "uneven.gif": {"codec": "gif", "pixels": "rgb8", "times": [2 * t for t in UNEVEN]},
}


def remux(source, path, keep):
    """`keep(packets)` chooses and changes them."""
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in keep([packet for packet in old.demux() if packet.size]):
            packet.stream = stream
            new.mux(packet)
    return path


def assert_any_order_agrees(path, n_jumps=25):
    """Returns the frames as played."""
    played = list(priortrack.open_source(path))
    assert [frame.number for frame in played] == list(range(len(played)))

    def check(frame, number):
        assert (frame.number, frame.time) == (number, played[number].time)
        assert np.array_equal(frame.image, played[number].image), number

    for threaded in (False, True):
        source = open_seekable(path, threaded=threaded)
        middle = len(played) // 2
        for frame, number in zip(source.frames(middle), range(middle, len(played)), strict=True):
            check(frame, number)
        assert source.count() == len(played)
        with source.reader() as read:
            for number in np.random.default_rng(0).integers(len(played), size=n_jumps).tolist():
                check(read(number), number)
            assert read(len(played)) is None
            check(read(0), 0)
    numbers = range(len(played))[::-1]
    for frame, number in zip(source.backward(numbers[0]), numbers, strict=True):
        check(frame, number)
    return played


@pytest.mark.parametrize("name", KINDS)
def test_a_frame_is_the_same_by_seeking_as_by_playing(name, tmp_path):
    played = assert_any_order_agrees(encode_video(tmp_path / name, FRAMES, **KINDS[name]))
    assert [number_shown(frame.image) for frame in played] == list(range(N_FRAMES))
    times = KINDS[name].get("times") or range(0, 40 * N_FRAMES, 40)
    assert [frame.time for frame in played] == [Fraction(time, 1000) for time in times]


def test_a_clip_trimmed_without_encoding_starts_where_a_player_does(tmp_path):
    def start_five_frames_in(packets):
        for packet in packets:
            shift = round(Fraction(5, 25) / packet.time_base)
            packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
            yield packet

    whole = encode_video(tmp_path / "whole.mp4", FRAMES, g=12)
    played = assert_any_order_agrees(remux(whole, tmp_path / "trimmed.mp4", start_five_frames_in))
    assert [number_shown(frame.image) for frame in played] == list(range(5, N_FRAMES))


def test_a_recording_that_starts_between_keyframes_starts_at_the_next(tmp_path):
    whole = encode_video(tmp_path / "whole.ts", FRAMES, g=12, sc_threshold=0)
    played = assert_any_order_agrees(remux(whole, tmp_path / "late.ts", lambda kept: kept[5:]))
    assert [number_shown(frame.image) for frame in played] == list(range(12, N_FRAMES))


def test_a_broadcast_that_lost_some_bytes_is_numbered_as_it_plays(tmp_path):
    path = encode_video(tmp_path / "a.ts", FRAMES, g=12, bf=0, crf=5)
    with av.open(str(path)) as container:
        lost = [packet.pos for packet in container.demux()][20] + 188
    data = path.read_bytes()
    path.write_bytes(data[:lost] + data[lost + 188 :])
    played = [frame.time for frame in priortrack.open_source(path)]
    assert open_seekable(path).count() == len(played)
    assert next(open_seekable(path).frames(40)).time == played[40]


def test_joined_recordings_whose_clock_restarts_keep_every_frame(tmp_path):
    parts = [encode_video(tmp_path / f"{n}.ts", FRAMES[n : n + 25], g=12) for n in (0, 25)]
    (joined := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    played = assert_any_order_agrees(joined)
    assert [number_shown(frame.image) for frame in played] == list(range(N_FRAMES))


@pytest.fixture
def decoded(monkeypatch):
    """Every frame that any decoder gives."""
    stamps, decode = [], Video.decode

    def counting(video, packets):
        for frame in decode(video, packets):
            stamps.append(frame.pts)
            yield frame

    monkeypatch.setattr(Video, "decode", counting)
    return stamps


@pytest.mark.parametrize("name", ["uneven.mp4", "uneven.mkv", "broadcast.ts", "vp9.webm"])
def test_a_seek_decodes_only_from_its_keyframe(name, tmp_path, decoded):
    source = open_seekable(encode_video(tmp_path / name, FRAMES, **KINDS[name]))
    assert (source.count(), len(decoded)) == (N_FRAMES, 1)
    with source.reader() as read:
        for number in (45, 14, 30):
            decoded.clear()
            assert number_shown(read(number).image) == number
            assert len(decoded) <= 12


def test_going_backward_decodes_each_frame_about_once(tmp_path, decoded):
    source = open_seekable(encode_video(tmp_path / "clip.mp4", FRAMES, g=12))
    assert len(list(source.backward(N_FRAMES - 1))) == N_FRAMES
    assert len(decoded) < N_FRAMES + 12


def test_going_backward_holds_few_frames_of_a_long_group(tmp_path, monkeypatch):
    monkeypatch.setattr(seeking, "_HELD_BYTES", 100_000)  # About eight frames.
    reader = seeking.Reader(Index(encode_video(tmp_path / "a.mp4", FRAMES, g=99)), False)
    for number in reversed(range(N_FRAMES)):
        assert number_shown(reader.read(number).to_ndarray(format="bgr24")) == number
        assert len(reader._held) <= 8


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_phone_clip_is_turned_as_a_viewer_shows_it(degrees, mirrored, tmp_path):
    path = write_video(tmp_path / "phone.mov", FRAMES[5:7], rotation=degrees, mirrored=mirrored)
    shown = np.rot90(FRAMES[5], degrees // 90)
    image = next(iter(priortrack.open_source(path))).image
    np.testing.assert_array_equal(image, shown[:, ::-1] if mirrored else shown)
    assert image.flags.c_contiguous  # So that OpenCV can draw on it.


def test_odd_sizes_keep_every_pixel(tmp_path):
    frames = [frame[:63, :125].copy() for frame in FRAMES[:3]]
    path = encode_video(tmp_path / "odd.mkv", frames, "ffv1", "yuv420p")
    for frame, original in zip(priortrack.open_source(path), frames, strict=True):
        assert np.abs(frame.image - original.astype(int)).mean() < 6


def test_a_sixteen_bit_video_keeps_its_low_bits(tmp_path):
    thermal = [frame[..., 0].astype(np.uint16) * 16 for frame in FRAMES[:2]]
    path = encode_video(tmp_path / "thermal.mkv", thermal, "ffv1", "gray16le")
    image = next(iter(priortrack.open_source(path))).image
    np.testing.assert_allclose(image[..., 1], thermal[0], atol=2)


def test_a_frame_past_the_end_is_refused_with_the_count(tmp_path, clip):
    for source, count in ((encode_video(tmp_path / "a.mp4", FRAMES), N_FRAMES), (clip, 12)):
        with pytest.raises(InputError, match=f"has {count} frames, so no frame {count}"):
            next(priortrack.open_source(source).frames(count))


def test_leaving_a_threaded_pass_early_ends_its_thread(tmp_path):
    before = set(threading.enumerate())
    source = priortrack.open_source(encode_video(tmp_path / "a.mp4", FRAMES), threaded=True)
    frames = source.frames()
    assert [frame.number for frame in itertools.islice(frames, 3)] == [0, 1, 2]
    time.sleep(0.05)  # Let it fill its queue.
    frames.close()
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi"])
@pytest.mark.parametrize("inside_a_frame", [0, 500])
@pytest.mark.parametrize(("start", "threaded"), [(0, False), (0, True), (7, True), (14, False)])
def test_a_video_that_is_cut_short_is_never_taken_for_whole(
    animation, tmp_path, suffix, inside_a_frame, start, threaded
):
    path = tmp_path / f"clip.{suffix}"
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("mjpeg", 25, width=160, height=96, pix_fmt="yuvj420p")
        for image in animation[0][:15]:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
    whole = priortrack.open_source(path, threaded=threaded)
    assert len(list(whole)) == len(list(whole)) == 15
    with av.open(str(path)) as container:
        starts = [packet.pos for packet in container.demux()]
    path.write_bytes(path.read_bytes()[: starts[10] + inside_a_frame])
    with pytest.raises(InputError, match=r"cut short at frame 1[01]"):
        list(priortrack.open_source(path, threaded=threaded).frames(start))


def png_that_claims(side):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(99)))


@pytest.mark.parametrize("side", [12_000, 16_000, 100_000])
def test_a_huge_image_is_refused_from_its_header(side, tmp_path):
    (path := tmp_path / "huge.png").write_bytes(png_that_claims(side))
    with pytest.raises(InputError, match=r"huge\.png.*134,217,728 pixels"):
        read_image(path)


@pytest.mark.parametrize("suffix", ["mov", "avi"])
def test_a_huge_video_is_refused_from_its_header(suffix, tmp_path):
    with av.open(str(path := tmp_path / f"huge.{suffix}"), "w") as container:
        stream = container.add_stream("png", 25, width=16_000, height=16_000, pix_fmt="rgb24")
        packet = av.Packet(png_that_claims(16_000))
        packet.stream, packet.pts, packet.dts, packet.time_base = stream, 0, 0, Fraction(1, 25)
        container.mux(packet)
    with pytest.raises(InputError, match=r"huge\..*134,217,728 pixels"):
        next(iter(priortrack.open_source(path)))


def test_a_huge_array_is_refused():
    with pytest.raises(InputError, match=r"20000x10000.*134,217,728 pixels"):
        check_frame(np.broadcast_to(np.float32(0), (10_000, 20_000)))


def test_real_videos_give_every_frame_upright_in_any_order(shared):
    for path in (shared / "video").iterdir():
        if path.suffix != ".jpg":
            source, capture = open_seekable(path, threaded=True), cv2.VideoCapture(str(path))
            sums = {}
            for frame in source:
                assert capture.grab(), path.name
                if frame.number % 23 == 0:
                    sums[frame.number] = zlib.crc32(frame.image)
                    assert cv2.absdiff(frame.image, capture.retrieve()[1]).mean() < 8, path.name
            assert (capture.grab(), source.count()) == (False, frame.number + 1), path.name
            for number in list(sums)[-2:]:
                assert zlib.crc32(next(source.frames(number)).image) == sums[number], path.name
