"""A command that is given no server or cluster starts its own, on loopback, and leaves none."""

import os
import re
import signal
import subprocess

import av
import pytest
from helpers import bin_path, descendants, is_alive, listening_hosts, running, wait_until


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
