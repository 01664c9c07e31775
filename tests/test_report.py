import base64
import csv
import io
import json
import os
import re
import shlex
import shutil
import subprocess
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from helpers import NOWHERE, assert_refused, computed, encode_video, make_dataset

from priortrack.flows import IncompleteError, evaluate, report, sweep
from priortrack.report.sweeps import sweep_charts
from priortrack.storage import Store, StoreError
from priortrack.storage.experiments import open_record

DRIFTER, TUNABLE = "toy_trackers:Drifter", "toy_trackers:Tunable"
AWKWARD = ["<b>x", "=1+1", "a_b%", "$x^$ & [y]"]
NOTE, SECRET = '</script><b>x</b>, it\'s "so"', "hunter22"
GRID = {"lambda1": [0, 4], "lambda2": [0, 1, 2], "r": [0, 3]}


@pytest.fixture(scope="module")
def swept(api_url, scheduler, tmp_path_factory):
    """A sweep over targets that move 1, 2, 3 and 4 px a frame, whose names are awkward."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    folder = tmp_path_factory.mktemp("swept")
    dataset = make_dataset(folder / "<i>set", 4, 8)
    (dataset / "attributes").mkdir()
    for number, name in enumerate(AWKWARD):
        (dataset / f"s{number}").rename(dataset / name)
        (dataset / "attributes" / f"{name}.txt").write_text("FM" if number > 1 else "")
    with pytest.MonkeyPatch.context() as patch, temporary_settings({PREFECT_API_URL: api_url}):
        patch.setenv("PREFECT_API_URL", api_url)
        settings = {"note": NOTE, "api_key": SECRET, "source": f"https://me:{SECRET}2@lab/w?sig=99"}
        where = {"store": folder / "store", "scheduler": scheduler}
        return folder / "store", sweep(dataset, TUNABLE, grid=GRID, settings=settings, **where)


@pytest.fixture(scope="module")
def exported(swept, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    report(out=folder / "report.html", export=folder, store=swept[0])
    return folder


@pytest.fixture(scope="module")
def page(browser, swept):
    """The sweep's report in a real browser. Any request or error fails the tests."""
    with browser.new_page() as page:
        faults, url = [], f"file://{swept[1]['report']}"
        page.on("request", lambda r: r.url.startswith((url, "data:")) or faults.append(r.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto(url)
        yield page
    assert faults == []


def cells(table):
    return table.evaluate("t => [...t.rows].map(r => [...r.cells].map(c => c.textContent.trim()))")


def by_step(result):
    """A toy's step is the sum of its three settings."""
    return {tuple(row["point"].values()): row for row in result["ranking"]}


def test_names_stay_text_in_the_page(page):
    assert page.title() == "Sweep on <i>set"
    assert page.locator("b, i").count() == 0
    assert {row[0] for row in cells(page.locator("#sequences table").first)[1:]} == set(AWKWARD)
    assert NOTE in page.locator("#origin dd").all_text_contents()


def test_the_page_has_the_flows_figures(page, swept):
    rows, best = by_step(swept[1]), swept[1]["best"]
    header, *ranking = cells(page.locator("#ranking table"))
    aucs = [f"{row['auc']:.3f}" for row in rows.values()]
    assert [row[header.index("AUC")] for row in ranking] == aucs
    assert "Too few sequences" in page.inner_text("#verdict")
    assert page.locator("#plots .legend li").first.inner_text().endswith(f"[{aucs[0]}]")

    fast = np.mean([best["sequences"][name]["auc"] for name in AWKWARD[2:]])
    assert cells(page.locator("#attributes table"))[1][:3] == ["fast motion", "2", f"{fast:.3f}"]
    maps = page.locator(".heat-map")
    for r, heat_map in zip(GRID["r"], maps.all(), strict=True):
        assert heat_map.locator("figcaption").inner_text().endswith(f"r={r}")
        assert cells(heat_map.locator("table"))[:-1] == [
            [str(one), *(f"{rows[one, two, r]['auc']:.3f}" for two in GRID["lambda2"])]
            for one in GRID["lambda1"]
        ]
    curve = page.get_by_role("img", name="AUC against r").locator("circle").all_text_contents()
    along_r = [rows[*list(best["point"].values())[:2], r]["auc"] for r in GRID["r"]]
    assert [text.split()[-1] for text in curve[-2:]] == [f"{auc:.3f}" for auc in along_r]


def test_a_curve_is_drawn_where_its_ticks_say(page, swept):
    plot = page.get_by_role("img", name="Success: OPE")
    ticks = {
        tick.text_content(): (box := tick.bounding_box())["y"] + box["height"] / 2
        for tick in plot.locator("text.y").all()
    }
    # The best is drawn last. Its path starts with its first point twice.
    y = plot.locator("path").last.evaluate(
        """p => new DOMPoint(...p.getAttribute("d").split(" ").slice(22, 24))
            .matrixTransform(p.getScreenCTM()).y"""
    )
    drawn = (y - ticks["0.0"]) / (ticks["1.0"] - ticks["0.0"])
    assert drawn == pytest.approx(swept[1]["best"]["success_rate"], abs=0.01)


def test_tables_sort_by_value(page):
    table = page.locator("#ranking table")
    column = cells(table)[0].index("centre error")
    errors = sorted(float(row[column]) for row in cells(table)[1:])
    assert errors != sorted(errors, key=str)
    for expected in errors, errors[::-1]:
        table.get_by_role("button", name="centre error").click()
        assert [float(row[column]) for row in cells(table)[1:]] == expected
    page.reload()


@pytest.mark.parametrize("width", [320, 1400])
def test_the_page_fits_its_window(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.locator("details").evaluate_all("all => all.forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_no_credential_reaches_a_manifest_a_record_a_page_or_a_table(swept, exported):
    texts = [
        *swept[0].glob("entries/*/*"),
        *swept[0].glob("data/experiment/*/*"),
        *swept[0].glob("reports/*"),
        *exported.glob("tables/*"),
    ]
    assert len(texts) > 10
    assert [p for p in texts if SECRET in p.read_text() or "sig=99" in p.read_text()] == []


def test_exported_tables_have_the_figures_and_keep_names_as_text(swept, exported):
    text = (exported / "tables/success-auc-by-sequence.csv").read_text()
    _, *rows = csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)
    assert {row[0]: row[1] for row in rows} == {
        name.replace("=", "'="): figures["auc"]
        for name, figures in swept[1]["best"]["sequences"].items()
    }
    keys = list(csv.DictReader(io.StringIO((exported / "tables/keys.csv").read_text())))
    stored = {key for _, key in Store(swept[0]).list_keys("track")}
    assert {row["tracks"] for row in keys} == stored

    lines = (exported / "tables/success-auc-by-sequence.tex").read_text().splitlines()
    assert {line.split(" & ")[0] for line in lines[4:-2]} == {
        r"\textless{}b\textgreater{}x",
        "=1+1",
        r"a\_b\%",
        r"\$x\textasciicircum{}\$ \& {[}y{]}",
    }


def test_exported_tables_compile(exported, tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not installed")
    inputs = "".join(rf"\input{{{path}}}\par " for path in exported.glob("tables/*.tex"))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True, timeout=60)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
    assert all(part in text for part in ("<b>x", "=1+1", "b%", "& [y]"))


def test_exported_figures_keep_names_as_text(exported):
    svgs = sorted(exported.glob("figures/*.svg"))
    texts = {text for path in svgs for text in ElementTree.parse(path).getroot().itertext()}
    assert {f"Overlap: {name}" for name in AWKWARD} <= texts
    assert {"Success: fast motion (2)", f"AUC: {TUNABLE} r=3", "Accuracy against speed"} <= texts
    assert all(path.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for path in svgs)


def test_the_report_needs_neither_the_dataset_nor_the_tracks(cli, dataset, where, tmp_path):
    first = evaluate(dataset, DRIFTER, settings={"step": 9}, report=tmp_path / "a.html", **where)
    for folder in dataset, *where["store"].glob("*/track"), where["store"] / "entries/score":
        shutil.rmtree(folder)
    done = cli("report", "--out", tmp_path / "b.html", "--store", where["store"], "--json")
    assert json.loads(done.stdout)["experiment"] == first["experiment"]
    assert (tmp_path / "b.html").read_bytes() == (tmp_path / "a.html").read_bytes()


def test_a_failure_shows_the_frame_where_the_overlap_fell(dataset, where):
    for frame in range(6):
        cv2.imwrite(str(dataset / f"s0/img/{frame}.png"), np.full((48, 64), 40 * frame, np.uint8))
    evaluate(dataset, DRIFTER, settings={"step": 6}, **where)
    courses = open_record(Store(where["store"]), None).rows[0]["courses"]
    # In s0 the boxes, 20 px wide, part by 5 px a frame. In s2 they part by 3.
    assert courses["s0"]["errors"] == [0, 5, 10, 15, 20, 25]
    assert courses["s0"]["overlaps"] == pytest.approx([1, 0.6, 1 / 3, 1 / 7, 0, 0], abs=1e-3)
    assert (courses["s0"]["failed_at"], courses["s2"]["failed_at"]) == (4, None)
    jpeg = np.frombuffer(base64.b64decode(courses["s0"]["picture"]), np.uint8)
    assert np.median(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)) == pytest.approx(160, abs=2)


def test_a_videos_failure_picture_has_the_right_frame_and_both_boxes(where, tmp_path):
    frames = [np.full((120, 160, 3), (10 * n, 30, 90), np.uint8) for n in range(20)]
    video = encode_video(tmp_path / "walk.mp4", frames, g=5)
    # The drifter follows both, until the dog is next labelled far away, between two keyframes.
    rows = "0,cat,5,5,20,20", "13,cat,18,5,20,20", "0,dog,20,30,30,20", "13,dog,100,70,40,30"
    video.with_suffix(".csv").write_text("\n".join(["frame,target,x,y,w,h", *rows]))
    evaluate(video, DRIFTER, report=tmp_path / "r.html", **where)
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert f"{DRIFTER}, frame 13<" in text
    (jpeg,) = re.findall(r'data:image/jpeg;base64,([^"]+)', text)
    picture = cv2.imdecode(np.frombuffer(base64.b64decode(jpeg), np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape == (240, 320, 3)  # The whole frame, doubled.
    assert np.median(picture, axis=(0, 1)) == pytest.approx((130, 30, 90), abs=4)
    is_bright, is_blue = picture[..., 1] > 130, picture[..., 0] > picture[..., 2]
    for outline, box in (is_blue, (100, 70, 40, 30)), (~is_blue, (33, 30, 30, 20)):
        drawn = cv2.boundingRect((outline & is_bright).astype(np.uint8))
        assert np.divide(drawn, 2) == pytest.approx(box, abs=2)


def test_the_recorded_command_repeats_the_experiment(cli, dataset, where, monkeypatch):
    monkeypatch.chdir(dataset.parent)
    grid = {"r": np.arange(2) / 2, "note": ["a, b", "$(c) 'd'"]}
    more = {"settings": {"source": [1, "x"]}, "seeds": "1-2", "sequences": ["s0", "s2"]}
    first = sweep("dataset", [TUNABLE, "kcf"], grid=grid, choose_on="s2", **more, **where)
    record = open_record(Store(where["store"]), None)
    line = f"printf '%s\\0' {shlex.join(record.command)}"
    _, *args = subprocess.check_output(["sh", "-c", line], text=True).split("\0")[:-1]
    again = json.loads(cli(*args, "--store", record.store, "--scheduler", NOWHERE, "--json").stdout)
    assert (again["experiment"], record.folder) == (first["experiment"], str(dataset.parent))
    assert record.judged_on == ["s0"]
    _, (_, by_note) = sweep_charts(record)
    assert by_note.rows == sorted(grid["note"])
    assert by_note.values[0][0] == first["best"]["chosen_on"]["auc"]


def test_experiments_are_listed_named_mended_and_collected(cli, dataset, where, monkeypatch):
    def run(*names):
        return evaluate(dataset, DRIFTER, sequences=names, **where)

    def reported(*args):
        return json.loads(cli("report", *args, *store, "--json").stdout)

    monkeypatch.chdir(dataset.parent)
    store, whole, part = ("--store", where["store"]), run(), run("s1")
    assert reported()["experiment"] == part["experiment"] != whole["experiment"]
    assert reported(whole["experiment"][:8])["report"].endswith(f"{whole['experiment']}.html")
    assert run()["experiment"] == reported()["experiment"] == whole["experiment"]
    listed = {row["experiment"]: row["n_sequences"] for row in reported("--list")["experiments"]}
    assert listed == {whole["experiment"]: 3, part["experiment"]: 1}
    assert_refused(cli("report", "xyz", *store), "xyz", "--list")
    assert_refused(cli("report", "--out", "notes.txt", *store), "notes.txt", ".html")

    for path in where["store"].glob("data/experiment/*/record.json"):
        path.write_text("{}")
    assert_refused(cli("report", *store), "damaged", "repeat")
    assert computed(run()) == {}
    (mine := where["store"] / "reports/mine.html").touch()
    assert cli("cache", "gc", *store).returncode == 0
    assert set(map(str, mine.parent.iterdir())) == {whole["report"], str(mine)}


def test_a_lost_record_is_made_again_with_no_work(cli, dataset, where):
    first = evaluate(dataset, DRIFTER, **where)
    for name in "entries/experiment", "data/experiment", "reports":
        shutil.rmtree(where["store"] / name)
    (where["store"] / "latest-experiment.json").unlink()
    assert_refused(cli("report", "--store", where["store"]), "no experiment", "evaluate")
    again = evaluate(dataset, DRIFTER, store=where["store"], scheduler=NOWHERE)
    assert again["experiment"] == first["experiment"]
    assert os.path.exists(again["report"])


def test_a_store_that_cannot_be_written_still_answers(dataset, where, tmp_path):
    evaluate(dataset, DRIFTER, **where)
    for name in "data/experiment", "reports":  # Permissions would not stop root.
        shutil.rmtree(where["store"] / name)
        (where["store"] / name).touch()
    with pytest.raises(StoreError):
        Store(where["store"]).objects.put("reports/any", b"")
    result = evaluate(dataset, DRIFTER, sequences="s0", report=tmp_path / "r.html", **where)
    assert result["experiment"] is None
    assert "Evaluation on dataset" in (tmp_path / "r.html").read_text()


def test_failed_runs_and_runs_with_no_box_are_reported(dataset, where, tmp_path):
    (dataset / "s2").rename(dataset / os.fsdecode(b"caf\xe9"))
    trackers = ["toy_trackers:Fussy", "toy_trackers:GivesUp"]
    with pytest.raises(IncompleteError) as caught:
        evaluate(dataset, trackers, settings={"x": 11}, report=tmp_path / "r.html", **where)
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert caught.value.result["report"] == str(tmp_path / "r.html")
    assert "s1 under toy_trackers:Fussy" in text
    assert text.count("toy_trackers:GivesUp, frame 1<") == text.count("<img") == 3


def test_a_bad_place_for_the_report_is_refused_before_any_work(cli, dataset, tmp_path):
    (tmp_path / "folder.html").mkdir()
    for name in "dataset/s0/groundtruth_rect.txt", "folder.html":
        line = "evaluate", dataset, "--report", tmp_path / name, "--scheduler", NOWHERE
        assert_refused(cli(*line), name)
