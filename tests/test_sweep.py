import json
import subprocess
import sys

import pytest
from helpers import NOWHERE, ROOT, assert_refused, computed, figures, make_dataset

from priortrack.flows import evaluate, learn_prior, sweep

DRIFTER = "toy_trackers:Drifter"
QUICK = {"n_particles": 10, "n_samples": 6}


def test_the_ranking_and_one_more_value(dataset, where):
    first = sweep(dataset, DRIFTER, grid={"step": [9, 2, -1]}, **where)
    assert [row["point"] for row in first["ranking"]] == [{"step": 2}, {"step": -1}, {"step": 9}]
    low, high = first["best"]["auc_interval"]
    assert low < first["best"]["auc"] < high

    plan = sweep(
        dataset,
        DRIFTER,
        grid={"step": "9,2,-1,3"},
        dry_run=True,
        store=where["store"],
        scheduler=NOWHERE,
    )
    assert (plan["plan"]["track"], plan["frames_to_track"]) == ({"cached": 9, "to_run": 3}, 18)
    second = sweep(dataset, DRIFTER, grid={"step": "9,2,-1,3"}, **where)
    assert computed(second) == {"track": 3, "score": 3}
    assert second["stages"]["reused"] == 18


def test_the_same_sweep_again_starts_and_imports_nothing(dataset, where):
    expected = sweep(dataset, grid={"r": [0, 1]}, **where)
    given = {"grid": {"r": "0.0,1"}, "store": str(where["store"])}
    code = (
        "import json, sys, priortrack.flows as flows;"
        f"print(json.dumps([flows.sweep({str(dataset)!r}, **{given}), [*sys.modules]]))"
    )
    again, modules = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert (computed(again), again["ranking"]) == ({}, expected["ranking"])
    assert not {"prefect", "distributed", "numba", "zarr"} & set(modules)


def test_each_dictionary_is_learned_once(dataset, photos, where):
    fixed = {**QUICK, "n_descriptors": 400}
    grid = {"n_atoms": [8, 16], "lambda1": [0.1, 0.2]}
    common = {"tracker": "tvp", "settings": fixed, "images": [photos], "sequences": "s0", **where}
    plan = sweep(dataset, grid=grid, dry_run=True, **common)["plan"]
    first = sweep(dataset, grid=grid, **common)
    assert computed(first) == {"descriptors": 1, "dictionary": 2, "track": 4, "score": 4}
    assert {kind: counts["to_run"] for kind, counts in plan.items()} == computed(first)
    assert computed(sweep(dataset, grid={**grid, "lambda2": [0.3, 0.1]}, **common)) == {
        "track": 4,
        "score": 4,
    }

    assert computed(learn_prior([photos], "eight", n_atoms=8, n_descriptors=400, **where)) == {
        "codes": 1
    }
    settings = {**QUICK, "lambda1": 0.2}
    assert (
        computed(
            evaluate(dataset, "tvp", prior="eight", settings=settings, sequences="s0", **where)
        )
        == {}
    )
    assert (
        computed(evaluate(dataset, "tvp", settings=settings, sequences="s0", **where))["track"] == 1
    )


def test_the_winner_is_chosen_on_one_part_and_reported_on_the_other(cli, dataset, where):
    result = sweep(dataset, DRIFTER, grid={"step": [1, 3]}, choose_on="s0", **where)
    best = result["best"]
    assert (best["point"], best["chosen_on"]["auc"]) == ({"step": 1}, pytest.approx(20 / 21))
    rest = evaluate(dataset, DRIFTER, settings={"step": 1}, sequences=["s1", "s2"], **where)
    assert (
        best["held_out"]["auc"] == figures(rest)[0]["auc"] < result["ranking"][1]["held_out"]["auc"]
    )
    args = (
        "--tracker",
        DRIFTER,
        "--grid",
        "step=1,3",
        "--store",
        where["store"],
        "--choose-on",
        "half",
    )
    assert "ranked on s0, s2" in cli("sweep", dataset, *args).stdout


def test_a_file_says_the_same_as_flags(cli, dataset, where, tmp_path):
    expected = sweep(
        dataset,
        [DRIFTER, "kcf"],
        grid={"step": [1, 2]},
        settings={"jitter": 1},
        seeds=[0, 1],
        **where,
    )
    assert len(expected["ranking"]) == 3  # The grid does not bear on KCF.
    (config := tmp_path / "sweep.toml").write_text(
        f'\ufeffDataset = "dataset"\nseeds = "0-1"\n'
        f'trackers = ["{DRIFTER}", "kcf"]\n'
        "[settings]\njitter = 1\n[grid]\nstep = [1, 2]\n"
    )
    line = "sweep", "--config", config, "--store", where["store"], "--json"
    assert figures(json.loads(cli(*line).stdout)) == figures(expected)
    narrowed = json.loads(cli(*line, "--grid", "step=2").stdout)
    assert len(narrowed["ranking"]) == 2


def test_a_flows_paths_may_start_at_home(dataset, where, tmp_path, monkeypatch):
    monkeypatch.chdir(dataset)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "sweep.toml").write_text("[grid]\nstep = [1]\n")
    sweep("~/dataset/s0", DRIFTER, config="~/sweep.toml", results="~/out", **where)
    assert [path.name for path in tmp_path.glob("out/*/*")] == ["s0.txt"]


@pytest.mark.parametrize("name", [path.stem for path in (ROOT / "configs/sweeps").glob("*.toml")])
def test_the_shipped_sweeps_can_be_planned(cli, dataset, photos, name):
    images = ["--images", photos] if name == "dictionaries" else []
    done = cli("sweep", dataset, "--config", name, "--sequences", "s0,s1", *images, "--dry-run")
    assert "frames to track" in done.stdout


def test_s3_gives_the_same_as_a_folder(dataset, where, bucket):
    def run(store):
        return sweep(dataset, grid={"r": [0.5]}, store=store, scheduler=where["scheduler"])

    assert figures(run(bucket)) == figures(run(where["store"]))
    assert computed(run(bucket)) == {}


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--grid", "r=0.5,0.8,1.1"], ["r must", "1.1"]),
        (["--grid", "lambda1=0.1,-1"], ["lambda1", "-1"]),
        (["--grid", "lambda=1"], ["did you mean lambda"]),
        (["--grid", "r=[0.5,1.1]"], ["r must", "not 1.1"]),
        (["--grid", "r="], ["no values"]),
        (["--grid", "r=1", "--set", "r=0"], ["both fixed"]),
        (["--grid", "beta=0.1"], ["beta", "--images"]),
        (["--grid", "seed=1,2"], ["--seeds"]),
        (["--grid", "prior=unknown"], ["unknown"]),
        (["--grid", "r=1", "--choose-on", "s0,s1,s2"], ["both sides"]),
        ([f"--grid={name}={'1,' * 50}" for name in ("r", "lambda1", "lambda2")], ["125,000"]),
        (["--config", "missing.toml"], ["missing.toml"]),
        ([], ["--grid"]),
    ],
)
def test_the_whole_grid_is_checked_first(cli, dataset, args, words):
    assert_refused(cli("sweep", dataset, "--scheduler", NOWHERE, *args), *words)


@pytest.mark.parametrize("text", ["r = [1]", "grid = 3", "dataset = 3", "[grid\n", "[seeds]\na=1"])
def test_a_bad_file_is_named(cli, tmp_path, text):
    (tmp_path / "bad.toml").write_text(text)
    assert_refused(
        cli("sweep", make_dataset(tmp_path / "d"), "--config", tmp_path / "bad.toml"), "bad.toml"
    )


@pytest.mark.parametrize("name", ["store", "Results", "report", "scheduler", "workers"])
def test_a_file_cannot_choose_where_work_or_results_go(cli, dataset, tmp_path, name):
    (config := tmp_path / "theirs.toml").write_text(f'{name} = "there"\n[grid]\nr = [1]\n')
    done = cli("sweep", dataset, "--config", config, "--dry-run")
    assert_refused(done, "theirs.toml", f"--{name.lower()}")
    assert not (tmp_path / "there").exists()
