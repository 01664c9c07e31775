import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from priortrack import InputError
from priortrack.annotations import read_boxes, read_table, write_boxes
from priortrack.datasets.attributes import read_attributes
from priortrack.datasets.otb import read_range
from priortrack.datasets.vot import read_regions
from priortrack.files import read_toml
from priortrack.text_rows import read_numbers

NAN = [np.nan] * 4
boxes = arrays(float, st.tuples(st.integers(1, 9), st.just(4)), elements=st.floats(-1e6, 1e6))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("annotations") / "boxes.txt"

    def save(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "10,20,30,40\n1.5,2,3,4",
        "\ufeff10\t20\t30\t40\r\n1.5 2  3 4\r\n\r\n",
        "My clip\n\nX, Y, W, H\n10, 20, 30, 40\n,,,\n1.5,2,3,4,\n",
        '"10";"20";"30";"40"\n"1,5";"2";"3";"4"\n',
        "10,20,30,40\r1.5,2,3,4\r",
        "# x y w h\n10\t20\t30\t40\n1,5\t2\t3\t4\n",
        'Note,Frame,X (px),Y (px),Width,Height,\n"b, c",1,1.5,2,3,4,\n,0,10,20,30,40,\n',
        'x,y,w,h,note\n10,20,30,40,"two\nlines"\n"1,5",2,3,4,\n',
        '10,20,30,40\n"1,5",2,3,4\n',
        "10,000;20,000;30,000;40,000\n1,500;2,000;3,000;4,000\n",
        "id;x;y;w;h\n7;10;20;30;40\n;;;;\n8;1,5;2;3;4\n",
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
        ('frame,x,y,w,h\n0,"1,195",2,3,4\n', "1,195"),
        ("1,195\t2\t3\t4\n", "1,195"),
        ("1\N{NO-BREAK SPACE}195;2;3\n", "thousands"),
        ('x,y,w,h,note\n1,2,3,4,"open\n1,2,3,4,\n', "not valid CSV"),
        ("0,1,2,3,4\n", "header"),
        ("frame,x,y,w,h\n0,1,5,2,3,4\n", "line 2"),
        ("frame,x,y,w,h\n0,1,2,3\n", "line 2"),
        ("frame,x,y,w,h\n0.5,1,2,3,4\n", "frame number"),
        ("frame,x,y,w,h\n3,1,2,3,4\n3,1,2,3,4\n", "2 rows for frame 3"),
        ("x,y,w,h,x\n1,2,3,4,5\n", "twice"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "corners"),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, cause):
    (tmp_path / "boxes.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_boxes(tmp_path / "boxes.txt")


def test_a_table_may_skip_frames_and_hold_several_targets(saved):
    text = "frame,target,x,y,w,h\n0,007,1,2,3,4\n0,cat,5,6,7,8\n1,cat,,,,\n2,007,2,2,3,4\n"
    np.testing.assert_equal(
        read_table(saved(text)).targets,
        {"007": np.array([[1, 2, 3, 4], NAN, [2, 2, 3, 4]]), "cat": np.array([[5, 6, 7, 8], NAN])},
    )


@given(boxes=boxes, origin=st.integers(0, 1))
def test_written_boxes_are_read_back(saved, boxes, origin):
    boxes[1::3] = np.nan
    write_boxes(path := saved(""), boxes, origin)
    for read in read_boxes, read_regions:
        np.testing.assert_allclose(read(path) - [origin, origin, 0, 0], boxes, atol=1e-8)


@given(
    boxes=boxes,
    columns=st.permutations(["frame", "note", *"xywh"]),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " ."]),
)
def test_a_table_is_read_back_however_it_is_laid_out(saved, boxes, columns, marks):
    rows = [
        {"frame": str(frame), "note": "ok"}
        | {
            name: f"{value:.6f}".replace(".", marks[1])
            for name, value in zip("xywh", box, strict=True)
        }
        for frame, box in enumerate(boxes)
    ]
    lines = [columns, *([row[name] for name in columns] for row in reversed(rows))]
    path = saved("\r\n".join(map(marks[0].join, lines)))
    np.testing.assert_allclose(read_boxes(path), boxes, rtol=0, atol=1e-6)


@given(mask=arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 7))))
def test_a_masks_box_is_that_of_its_pixels(saved, mask):
    changes = np.flatnonzero(np.diff(mask.ravel(), prepend=False))
    runs = np.diff([0, *changes, mask.size])
    rows, columns = np.nonzero(mask)
    expected = NAN
    if mask.any():
        expected = [20 + columns.min(), 30 + rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
    line = "m" + ",".join(map(str, [20, 30, *mask.shape[::-1], *runs]))
    np.testing.assert_equal(read_regions(saved(line)), [expected])


def test_polygons_and_the_vot_toolkits_codes(saved):
    text = "My clip,,,,,,,\n5,1,9,4,6,8,2,5\n0\nnan,nan,nan,nan,nan,nan,nan,nan\n0,0,4,0,2,3\n"
    np.testing.assert_equal(read_regions(saved(text)), [[2, 1, 7, 7], NAN, NAN, [0, 0, 4, 3]])


@pytest.mark.parametrize("line", ["1,2,3,4,5,6,7", "m0,0,2,2,1,9", "m0,0,2", "m0,0,2,2,-1,2", "57"])
def test_a_bad_region_is_named(saved, line):
    with pytest.raises(InputError, match="line 2"):
        read_regions(saved(f"1,2,3,4\n{line}\n"))


_WORDS = [
    *',,,;|.\t \n\n"#-m=[',
    *"0012",
    "nan",
    "inf",
    "1e999",
    "9" * 30,
    "x,y,w,h",
    "frame",
    "²",
    "\0",
]
_texts = st.lists(st.sampled_from(_WORDS), max_size=30).map("".join)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "read",
    [
        read_boxes,
        read_regions,
        read_numbers,
        read_range,
        read_toml,
        lambda p: read_attributes(p, "IV SV"),
    ],
)
@given(
    start=st.sampled_from(["", "1,2,3,4\n", "m1,1,3,", "frame,target,x,y,w,h\n0,a,1,2,3,4\n"]),
    rest=_texts.map(str.encode) | st.binary() | st.text().map(str.encode),
)
def test_any_file_is_read_or_refused(saved, read, start, rest):
    with contextlib.suppress(InputError):
        read(saved(start.encode() + rest))
