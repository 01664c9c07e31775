"""The real `prefect deployment run`, against `priortrack serve` and against prefect.yaml."""

import json
import os
import signal
import subprocess

import httpx
from helpers import (
    NOWHERE,
    ROOT,
    assert_refused,
    bin_path,
    descendants,
    free_port,
    is_alive,
    listening_hosts,
    running,
    wait_until,
)

from priortrack.storage import open_prior


def prefect(url, *args):
    env = {**os.environ, "PREFECT_API_URL": url}
    line = [str(arg) for arg in (bin_path("prefect"), *args)]
    done = subprocess.run(line, env=env, cwd=ROOT, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr


def run_deployment(url, name, /, **parameters):
    line = "deployment", "run", f"{name}/{name}", "--params", json.dumps(parameters, default=str)
    prefect(url, *line, "--watch", "--watch-interval", 1)


def latest_table(url, key):
    return json.loads(httpx.get(f"{url}/artifacts/{key}/latest").json()["data"])


def test_serve_runs_the_three_deployments_and_ctrl_c_leaves_nothing(dataset, scheduler, tmp_path):
    port, store = free_port(), tmp_path / "store"
    url, env = (
        f"http://127.0.0.1:{port}/api",
        {**os.environ, "PREFECT_HOME": str(tmp_path / "home")},
    )
    line = bin_path("priortrack"), "serve", "--port", port, "--store", store
    options = {"env": env, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with (log := tmp_path / "log").open("w") as err, running(*line, stderr=err, **options) as serve:
        assert "serving" in serve.stdout.readline()
        run_deployment(url, "learn-prior", n_atoms=16, scheduler=scheduler)
        assert len(open_prior("demo", store).atoms) == 16
        assert [row["class"] for row in latest_table(url, "descriptors-by-class")] == [
            "person",
            "texture",
            "vehicle",
        ]

        run_deployment(
            url, "sweep", dataset=dataset, prior="demo", grid={"r": [0.5, 0.8]}, scheduler=scheduler
        )
        best = latest_table(url, "ranking")[0]
        run_deployment(url, "evaluate", dataset=dataset, prior="demo", settings={"r": best["r"]})
        assert latest_table(url, "scores")[0]["AUC"] == best["AUC"]

        asked = {"Origin": "http://example.org", "Access-Control-Request-Method": "POST"}
        assert httpx.options(f"{url}/deployments/", headers=asked).status_code == 400

        prefect(
            url,
            "deployment",
            "run",
            "learn-prior/learn-prior",
            "-p",
            "n_atoms=8000",
            "-p",
            "seed=1",
        )
        wait_until(lambda: len(list(store.glob("entries/descriptors/*.json"))) == 2)
        family = descendants(serve)
        assert listening_hosts(family) == {"127.0.0.1"}
        os.killpg(serve.pid, signal.SIGINT)
        assert serve.wait(60) == 130
        assert "priortrack: error" not in log.read_text()
        wait_until(lambda: not any(map(is_alive, family)), 10)


def test_prefect_yaml_deploys_to_a_work_pool(photos, where, server):
    prefect(server, "work-pool", "create", "priortrack", "--type", "process")
    prefect(server, "--no-prompt", "deploy", "--all")
    worker = (
        bin_path("prefect"),
        "worker",
        "start",
        "--pool",
        "priortrack",
        "--install-policy",
        "never",
    )
    with running(*worker, env={**os.environ, "PREFECT_WORKER_QUERY_SECONDS": "1"}):
        run_deployment(server, "learn-prior", images=[photos], name="team", n_atoms=8, **where)
    assert len(open_prior("team", where["store"]).atoms) == 8
    names = {found["name"] for found in httpx.post(f"{server}/deployments/filter").json()}
    assert names == {"learn-prior", "evaluate", "sweep"}


def test_serve_refuses_at_once_what_would_fail_every_run(cli, api_url, tmp_path):
    assert_refused(cli("serve", "--port", httpx.URL(api_url).port), "--port")
    assert_refused(cli("serve", "--images", tmp_path), "no images")
    assert_refused(cli("serve", "--port", 0, "--workers", 2, "--scheduler", NOWHERE), "--workers")
