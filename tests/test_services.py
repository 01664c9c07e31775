"""A command that is given no server or cluster starts its own, on loopback, and leaves none."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import av
import httpx
import psutil
import pytest
from helpers import ROOT, bin_path, descendants, is_alive, listening_hosts, running, wait_until

from priortrack.tasks.local_cluster import starting_cluster


def test_the_demo_runs_from_nothing(tmp_path):
    family, hosts = set(), set()
    with running(
        bin_path("priortrack"), "demo", cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as demo:

        def has_ended():
            family.update(descendants(demo))
            hosts.update(listening_hosts([demo, *family]))
            return demo.poll() is not None

        wait_until(has_ended, 300)
        printed = demo.stdout.read()
    assert demo.returncode == 0
    assert float(re.search(r"AUC (\S+),", printed)[1]) > 0.7
    assert hosts == {"127.0.0.1"}
    assert not any(map(is_alive, family))
    with av.open(str(tmp_path / "priortrack-demo" / "track.mp4")) as video:
        assert sum(1 for _ in video.decode(video=0)) == 150
    report = (tmp_path / "priortrack-demo" / "report.html").read_text(encoding="utf-8")
    assert "paired permutation test" in report
    assert "Success: occlusion" in report


def test_work_begins_before_prefect_loads_and_is_a_task_of_the_flow_run(dataset, where, server):
    log = dataset.parent / "begun"
    code = f"""
import glob, sys, time

def wait_for_work(event, args):
    while event == "import" and args[0] == "prefect" and not glob.glob({f"{log}-*"!r}):
        time.sleep(0.01)

sys.addaudithook(wait_for_work)
from priortrack.cli.main import main
main()
"""
    flags = "--tracker=toy_trackers:Drifter", f"--set=log={log}", f"--store={where['store']}"
    line = sys.executable, "-c", code, "evaluate", dataset, "--scheduler", where["scheduler"]
    subprocess.run([*line, *flags], cwd=ROOT / "tests", check=True, timeout=90)
    assert len(list(dataset.parent.glob("begun-*"))) == 3

    newest = {"sort": "START_TIME_DESC", "limit": 1}
    (run,) = httpx.post(f"{server}/flow_runs/filter", json=newest).json()
    assert str(dataset) in str(run["parameters"])

    def finished_tasks():
        of_run = {"flow_runs": {"id": {"any_": [run["id"]]}}}
        tasks = httpx.post(f"{server}/task_runs/filter", json=of_run).json()
        return {task["name"].split("-")[0] for task in tasks if task["state_type"] == "COMPLETED"}

    wait_until(lambda: finished_tasks() == {"track", "score"})


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_local_cluster_gives_back_its_semaphores():
    def held():
        with os.scandir("/dev/shm") as entries:
            return {str(entry.inode()) for entry in entries}

    before = set(psutil.Process().children())
    with starting_cluster(1) as cluster:
        cluster.address()
        (child,) = set(psutil.Process().children()) - before
        maps = Path(f"/proc/{child.pid}/maps").read_text().splitlines()
        own = {line.split()[4] for line in maps if "/dev/shm/sem." in line} & held()
    assert own
    assert not own & held()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_flow_leaves_no_process(photos, tmp_path, stop, status):
    line = bin_path("priortrack"), "learn-prior", photos, "--store", tmp_path, "--n-atoms", 4096
    with running(*line, stderr=subprocess.PIPE, text=True, start_new_session=True) as flow:
        wait_until(lambda: list(tmp_path.glob("entries/descriptors/*.json")))
        family = descendants(flow)
        os.killpg(flow.pid, stop)  # As a terminal sends it.
        assert flow.wait(60) == status
        assert len(family) >= 3
        wait_until(lambda: not any(map(is_alive, family)), 20)
        assert "Traceback" not in flow.stderr.read()
