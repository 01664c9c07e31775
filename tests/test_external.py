"""Users' own trackers, in the styles that they are written in."""

import numpy as np
import pytest
from helpers import NOWHERE, computed

from priortrack import create_tracker
from priortrack.flows import IncompleteError, evaluate


class Base:
    def __init__(self, seed=0, size=1):
        self.box = seed, 0, size, size

    def init(self, frame, box):
        frame[:] = 255

    def update(self, frame):
        return self.box


class Forwarding(Base):
    def __init__(self, **others):
        super().__init__(**others)


def test_a_base_class_gets_the_seed_and_the_callers_frame_is_untouched():
    tracker, frame = (
        create_tracker("test_external:Forwarding", seed=3, size="5"),
        np.zeros((9, 9), np.uint8),
    )
    tracker.init(frame, (1, 1, 4, 4))
    assert (tracker.update(frame).box, frame.any()) == ((3, 0, 5, 5), False)


def test_printing_on_import_stays_off_standard_output(tmp_path, monkeypatch, capsys):
    (tmp_path / "chatty.py").write_text("print('loading')\nfrom toy_trackers import Drifter\n")
    monkeypatch.syspath_prepend(tmp_path)
    create_tracker("chatty:Drifter")
    assert tuple(capsys.readouterr()) == ("", "loading\n")


def test_a_folder_that_a_setting_names_is_part_of_the_key(dataset, where, tmp_path):
    (weights := tmp_path / "model" / "weights").parent.mkdir()
    weights.write_text("1")
    given = {"settings": {"log": weights.parent}, "store": where["store"]}
    assert computed(
        evaluate(dataset, "toy_trackers:Drifter", scheduler=where["scheduler"], **given)
    )
    assert computed(evaluate(dataset, "toy_trackers:Drifter", scheduler=NOWHERE, **given)) == {}
    weights.write_text("2")
    assert (
        evaluate(dataset, "toy_trackers:Drifter", dry_run=True, **given)["plan"]["track"]["to_run"]
        == 3
    )


def test_a_failed_run_leaves_no_earlier_result_file(dataset, where, tmp_path):
    evaluate(dataset, "toy_trackers:Fussy", settings={"x": 0}, results=tmp_path / "out", **where)
    with pytest.raises(IncompleteError):
        evaluate(
            dataset, "toy_trackers:Fussy", settings={"x": 11}, results=tmp_path / "out", **where
        )
    assert sorted(path.name for path in tmp_path.glob("out/*/*")) == ["s0.txt", "s2.txt"]
