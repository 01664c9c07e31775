import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priortrack import InputError, read_dataset
from priortrack.annotations import read_boxes


def make_sequence(folder, n_frames, n_rows, name="groundtruth_rect.txt"):
    """Row n's x is n, counted from 1."""
    (folder / "img").mkdir(parents=True, exist_ok=True)
    for number in range(1, n_frames + 1):
        (folder / "img" / f"{number}.jpg").touch()
    (folder / name).write_text("".join(f"{n},21,30,40\n" for n in range(1, n_rows + 1)))
    return folder


@pytest.mark.parametrize(
    "text",
    [
        "10,20,30,40\n1.5,2,3,4",
        "\ufeff10\t20\t30\t40\r\n1.5 2  3 4\r\n\r\n",
        "My clip\n\nX, Y, W, H\n10, 20, 30, 40\n,,,\n1.5,2,3,4,\n",
        '"10";"20";"30";"40"\n"1,5";"2";"3";"4"\n',
        "width,height,left,top\n30,40,10,20\n3,4,1.5,2\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_boxes(tmp_path, text):
    (tmp_path / "boxes.txt").write_bytes(text.encode())
    assert read_boxes(tmp_path / "boxes.txt").tolist() == [[10, 20, 30, 40], [1.5, 2, 3, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4\n1,2,3\n", "line 2"),
        ("1,2,3,4\n1,2,three,4\n", "line 2"),
        ("1,2,3o,4\n", "line 1"),
        ("#DIV/0!,2,3,4\n1,2,3,4\n", "line 1"),
        ("1,5;2;3;4\n1.200;2;3;4\n", "1.200"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "corners"),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, cause):
    (tmp_path / "boxes.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_boxes(tmp_path / "boxes.txt")


@given(data=st.binary() | st.text("0123456789,;.\t \n-eNax").map(str.encode))
def test_any_file_gives_boxes_or_an_input_error(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(data)
    with contextlib.suppress(InputError):
        assert read_boxes(path).shape[1] == 4


def test_pixels_count_from_0_and_frames_are_in_numeric_order(tmp_path):
    folder = make_sequence(tmp_path / "mine", 11, 11)
    for stray in ("Thumbs.db", "._1.jpg"):
        (folder / "img" / stray).touch()
    (sequence,) = read_dataset(tmp_path)
    assert [int(path.stem) for path in sequence.frames] == list(range(1, 12))
    assert (sequence.name, sequence.truth[0].tolist()) == ("mine", [0, 20, 30, 40])


@pytest.mark.parametrize(
    ("name", "n_frames", "n_rows", "first", "last", "first_row"),
    [
        ("David", 770, 471, 300, 770, 1),
        ("David", 471, 471, 1, 471, 1),
        ("Football1", 81, 74, 1, 74, 1),
        ("Football1", 90, 90, 1, 90, 1),
        ("Tiger1", 354, 354, 6, 354, 6),
        ("Tiger1", 354, 349, 6, 354, 1),
    ],
)
def test_the_benchmarks_ranges(tmp_path, name, n_frames, n_rows, first, last, first_row):
    (sequence,) = read_dataset(make_sequence(tmp_path / name, n_frames, n_rows))
    assert [int(path.stem) for path in sequence.frames] == list(range(first, last + 1))
    assert (len(sequence.truth), sequence.truth[0, 0] + 1) == (len(sequence.frames), first_row)


def test_a_users_own_sequence_is_never_shifted_silently(tmp_path):
    folder = make_sequence(tmp_path / "mine", 81, 74)
    with pytest.raises(InputError, match=r"81 frames.*74 rows.*frames\.txt"):
        read_dataset(folder)
    (folder / "frames.txt").write_text("8,81\n")
    assert read_dataset(folder)[0].frames[0].name == "8.jpg"


def test_numbered_files_are_targets_unless_empty(tmp_path):
    for name, n_rows in (("Human4", 0), ("Jogging", 3)):
        make_sequence(tmp_path / name, 3, n_rows, "groundtruth_rect.1.txt")
        make_sequence(tmp_path / name, 3, 3, "groundtruth_rect.2.txt")
    assert [s.name for s in read_dataset(tmp_path)] == ["Human4", "Jogging.1", "Jogging.2"]


def test_rows_with_no_label_are_nan(tmp_path):
    folder = make_sequence(tmp_path / "mine", 3, 0)
    (folder / "groundtruth_rect.txt").write_text("1,1,5,5\n0,0,0,0\nNaN,NaN,NaN,NaN\n")
    assert np.isnan(read_dataset(folder)[0].truth).all(axis=1).tolist() == [False, True, True]


def test_the_real_sequences(shared):
    lengths = {s.name: len(s.frames) for s in read_dataset(shared / "sequences")}
    assert len(lengths) == 25
    assert (lengths["David"], lengths["Football1"], lengths["Jogging.2"]) == (471, 74, 307)
