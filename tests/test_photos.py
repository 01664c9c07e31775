import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priortrack import InputError
from priortrack.photos import find_regions, read_class_map
from priortrack.sampling import draw_counts
from priortrack.tasks.prior_recipes import Photos

BOX = "<bndbox><xmin>{}</xmin><ymin>21</ymin><xmax>110.0</xmax><ymax>220</ymax></bndbox>"
HAND = f"<part><name>hand</name>{BOX.format(50)}</part>"
PERSON = f"<object><name>person</name>{HAND}{BOX.format(11)}</object>"


def make_voc(folder, xml=f"<annotation>{PERSON}</annotation>"):
    for name in ("JPEGImages/a.jpg", "SegmentationClass/a.png", "Annotations/a.xml"):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(xml)
    return folder


def test_nested_layouts_and_a_class_map(tmp_path):
    make_voc(tmp_path / "data" / "voc")
    for name in ("car_side/1.JPG", "car_side/._1.jpg", "car_side/notes.txt", "lamp/2.png"):
        (tmp_path / "data/caltech" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data/caltech" / name).touch()
    (tmp_path / "data/caltech/loop").symlink_to(tmp_path / "data")
    (tmp_path / "map.toml").write_text('[classes]\ncar = ["Car_Side"]\npeople = "person"\n')
    regions = find_regions([tmp_path / "data"], read_class_map(tmp_path / "map.toml"))
    found = [(region.path.name, region.label, region.crop) for region in regions]
    assert found == [("1.JPG", "car", None), ("a.jpg", "people", (10, 20, 110, 220))]


@pytest.mark.parametrize(
    "xml",
    [
        "<annotation><object>",
        "<annotation><object><name>dog</name></object></annotation>",
        '<!DOCTYPE a [<!ENTITY e "text">]><annotation>&e;</annotation>',
    ],
)
def test_a_bad_annotation_is_named(tmp_path, xml):
    with pytest.raises(InputError, match=r"a\.xml"):
        find_regions([make_voc(tmp_path, xml)])


@pytest.mark.parametrize(
    "text", ["car = [", "[classes]", "[classes]\na = [1]", '[classes]\na="x"\nb="X"']
)
def test_a_bad_class_map_is_named(tmp_path, text):
    (tmp_path / "map.toml").write_text(text)
    with pytest.raises(InputError, match=r"map\.toml"):
        read_class_map(tmp_path / "map.toml")


def test_content_and_not_place_identifies_photos(photos, tmp_path):
    original = Photos.find([photos], None).fingerprint
    copy = shutil.copytree(photos, tmp_path / "moved")
    (copy / "person" / "camera.png").rename(copy / "person" / "renamed.png")
    assert Photos.find([copy, photos, photos / "person"], None).fingerprint == original
    (copy / "person" / "renamed.png").rename(copy / "texture" / "renamed.png")
    assert Photos.find([copy], None).fingerprint != original


def test_a_flat_folder_may_be_renamed(photos, tmp_path):
    copy = shutil.copytree(photos / "person", tmp_path / "holiday")
    assert Photos.find(copy, None).fingerprint == Photos.find(photos / "person", None).fingerprint


def test_the_papers_classes_in_the_real_photos(shared):
    found = Photos.find([shared / "prior"], "paper")
    assert found.classes == ["bicycle", "bus", "car", "dog", "face", "motorbike", "person"]
    assert sum(region.label == "car" for region in found.regions) == 60 + 45


@given(
    regions=st.lists(st.tuples(st.integers(0, 300), st.integers(0, 4)), min_size=1, max_size=20),
    wanted=st.integers(1, 3000),
)
def test_a_sample_is_as_even_as_supply_allows(regions, wanted):
    supply, labels = np.array(regions).T
    counts = draw_counts(supply, labels, wanted, seed=0)
    assert counts.sum() == min(wanted, supply.sum())
    assert (counts <= supply).all()
    taken, offered = np.bincount(labels, counts), np.bincount(labels, supply)
    assert (taken[taken < offered] >= taken.max() - 1).all()
