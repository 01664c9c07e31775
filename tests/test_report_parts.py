import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import permutation_test

from priortrack.redaction import Redactor
from priortrack.report.charts import Axis
from priortrack.report.courses import MOST_POINTS, course_of, failure_picture
from priortrack.report.sheet_files import to_csv
from priortrack.report.sheets import Sheet
from priortrack.summary import paired_difference
from priortrack.tables import ranking_table


def scipy_p(differences):
    return permutation_test([differences], np.mean, permutation_type="samples", rng=1).pvalue


@pytest.mark.parametrize("count", [2, 5, 6, 9, 13, 25, 100])
def test_the_paired_test_is_scipys_and_its_interval_holds_what_it_accepts(count):
    random = np.random.default_rng(count)
    second = random.uniform(0.1, 0.9, count)
    first = second + random.normal(1.5 / count**0.5, 1, count) / 20
    found = paired_difference(first, second)
    assert found["p"] == pytest.approx(scipy_p(first - second), abs=1e-12 if count < 14 else 0.02)
    assert (found["interval"] is None) == (count < 6)
    for end, outward in zip(found["interval"] or (), (-1e-7, 1e-7), strict=False):
        assert paired_difference(first - end - outward, second)["differ"]
        assert not paired_difference(first - end + outward, second)["differ"]


def test_pairing_finds_a_small_steady_lead_and_none_between_twins():
    scores = np.linspace(0.1, 0.9, 6)
    assert paired_difference(scores + 0.01, scores)["differ"]
    assert paired_difference(scores, scores)["p"] == 1


def test_thinning_hides_no_slip_and_no_label_is_no_failure():
    truth = np.tile([10.0, 10, 20, 20], (10 * MOST_POINTS, 1))
    boxes = truth.copy()
    boxes[[101, 2003], 0] += 50
    truth[101] = np.nan
    course = course_of(boxes, truth)
    assert len(course["frames"]) == MOST_POINTS
    assert (course["failed_at"], course["overlaps"].count(0), max(course["errors"])) == (
        2003,
        1,
        50,
    )


@given(
    size=st.tuples(st.integers(1, 700), st.integers(1, 700)),
    box=st.lists(st.floats(), min_size=4, max_size=4),
    truth=st.lists(st.floats(1, 1000), min_size=4, max_size=4),
)
@pytest.mark.filterwarnings("error")
def test_any_box_can_be_pictured_and_plotted(size, box, truth):
    assert failure_picture(np.zeros((*size, 3), np.uint16), np.array(box), np.array(truth))
    assert not np.isinf(course_of(np.array([box]), np.array([truth]))["errors"]).any()


@given(low=st.floats(0, 1e6), span=st.sampled_from([0, 1e-3, 0.07, 1, 49, 1e9]))
def test_an_axis_covers_its_values_with_few_true_ticks(low, span):
    axis = Axis.over("", low := round(low, 3), low + span)
    assert -1e-6 <= axis.place(low) <= axis.place(low + span) <= 1 + 1e-6
    assert 2 <= len(axis.ticks) <= 8
    assert all(float(text.replace(",", "")) == pytest.approx(at) for at, text in axis.ticks)


def test_csv_defuses_formulas_but_not_numbers():
    risky, plain = ["=1+1", "+a", "-a()", "@a", " =a", "\tb"], ["-1", "-0.5", "a;=1", "a_b%"]
    text = to_csv(Sheet("", risky + plain, [risky + plain]))
    assert list(csv.reader(io.StringIO(text))) == [[f"'{one}" for one in risky] + plain] * 2
    assert '"a;=1"' in text


def test_only_credentials_are_masked():
    settings = {"hf_token": "abc123", "password": 98765, "n_tokens": 4096, "sort_key": "size"}
    redact = Redactor([settings])
    assert redact(settings) == {**settings, "hf_token": "***", "password": "***"}
    assert redact("no abc123 at s3://me:pw@lab/x?sig=1&b=2") == "no *** at s3://***@lab/x?***"


def test_a_credential_inside_a_setting_is_masked_in_the_text_that_gave_it():
    redact = Redactor({"servers": [{"Authorization": "Bearer abc", "host": "lab1"}]})
    text = 'servers=[{"Authorization": "Bearer abc", "host": "lab1"}]'
    assert redact(text) == text.replace("Bearer abc", "***")


def test_a_setting_named_like_a_column_keeps_its_own():
    names = "auc", "auc_interval", "auc_seed_sd", "success_rate", "centre_error"
    row = {"complete": True, "tracker": "a:B", "point": {"precision": "half"}, "precision": 0.5}
    (shown,) = ranking_table([dict.fromkeys(names) | row])
    assert (shown["precision="], shown["precision"]) == ("half", 0.5)
