import numpy as np
import pytest

from priortrack import InputError, read_dataset, score_boxes
from priortrack.datasets import frame_files


def make_sequence(folder, n_frames, n_rows, name="groundtruth_rect.txt"):
    """Row n's x is n, counted from 1."""
    (folder / "img").mkdir(parents=True, exist_ok=True)
    for number in range(1, n_frames + 1):
        (folder / "img" / f"{number}.jpg").touch()
    (folder / name).write_text("".join(f"{n},21,30,40\n" for n in range(1, n_rows + 1)))
    return folder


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
    assert len(frame_files(folder)) == 81  # With a box of their own, users need no truth.
    (folder / "frames.txt").write_text("8,82\n")
    with pytest.raises(InputError, match="from 1 to 81"):
        frame_files(folder)
    (folder / "frames.txt").write_text("8,81\n")
    assert read_dataset(folder)[0].frames[0].name == "8.jpg"


def test_numbered_files_are_targets_unless_empty(tmp_path):
    for name, n_rows in (("Human4", 0), ("Jogging", 3)):
        make_sequence(tmp_path / name, 3, n_rows, "groundtruth_rect.1.txt")
        make_sequence(tmp_path / name, 3, 3, "groundtruth_rect.2.txt")
    assert [s.name for s in read_dataset(tmp_path)] == ["Human4", "Jogging.1", "Jogging.2"]
    chosen = read_dataset(tmp_path, ["human4-2", "JOGGING_2"])
    assert [s.name for s in chosen] == ["Human4", "Jogging.2"]


def test_rows_with_no_label_are_nan(tmp_path):
    folder = make_sequence(tmp_path / "mine", 3, 0)
    (folder / "groundtruth_rect.txt").write_text("1,1,5,5\n0,0,0,0\nNaN,NaN,NaN,NaN\n")
    truth = read_dataset(folder)[0].truth
    assert np.isnan(truth).all(axis=1).tolist() == [False, True, True]
    scores = score_boxes([[0, 0, 5, 5]] * 3, truth)
    assert (scores.n_unlabelled, scores.precision, scores.centre_error) == (2, 1, 0)


def test_frames_need_not_be_numbered_from_1(tmp_path):
    folder = make_sequence(tmp_path / "BlurCar1", 0, 3)
    for number in 247, 248, 249:
        (folder / "img" / f"{number:05}.jpg").touch()
    (sequence,) = read_dataset(folder)
    assert (sequence.frames[0].name, sequence.truth[0, 0]) == ("00247.jpg", 0)


def test_attributes_are_each_targets_own(tmp_path):
    (tmp_path / "attributes").mkdir()
    for number, flags in (1, "0,0,0,1,0,0,0,0,0,0,1"), (2, "1,0,0,0,0,0,0,0,0,0,0"):
        make_sequence(tmp_path / "Jogging", 3, 3, f"groundtruth_rect.{number}.txt")
        (tmp_path / "attributes" / f"jogging-{number}.Txt").write_text(flags)
    assert [s.attributes for s in read_dataset(tmp_path)] == [
        ("low resolution", "occlusion"),
        ("illumination variation",),
    ]
    (tmp_path / "attributes" / "jogging-2.Txt").write_text("1,0,1")
    with pytest.raises(InputError, match=r"jogging-2\.Txt"):
        read_dataset(tmp_path)


def test_the_real_sequences(shared):
    lengths = {s.name: len(s.frames) for s in read_dataset(shared / "sequences")}
    assert len(lengths) == 25
    assert (lengths["David"], lengths["Football1"], lengths["Jogging.2"]) == (471, 74, 307)
