"""What is over a limit is refused quickly, in a process whose memory and time are capped."""

import os
import subprocess
import sys

import pytest
from helpers import assert_refused, make_dataset

resource = pytest.importorskip("resource")

TRUTH, XML = "data/s0/groundtruth_rect.txt", "voc/Annotations/a.xml"
SCORE, SWEEP, LEARN = "score data data", "sweep data --config big.toml", "learn-prior voc --name a"
TEN = ",".join(f"0.{n}1" for n in range(10))
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
CASES = {
    "bytes": (TRUTH, lambda: 8 << 30, SCORE, "64 MiB"),
    "rows": (TRUTH, lambda: "1,1,1,1\n" * 8_000_000, SCORE, "1,000,000 lines"),
    "line": (TRUTH, lambda: "1," * 30_000_000, SCORE, "1,000,000 characters"),
    "frames": (TRUTH, lambda: "frame,x,y,w,h\n9999999999,1,1,1,1", SCORE, "999,999"),
    "targets": (
        TRUTH,
        lambda: "frame,target,x,y,w,h\n" + "".join(f"999999,{n},1,1,1,1\n" for n in range(999)),
        SCORE,
        "frames in all",
    ),
    "toml": ("big.toml", lambda: "a = [" + "1," * 30_000_000 + "]", SWEEP, "1 MiB"),
    "nesting": ("big.toml", lambda: "a = " + "[" * 500_000, SWEEP, "not valid TOML"),
    "grid": (
        "big.toml",
        lambda: "[grid]\n" + "".join(f"a{n} = [{TEN}]\n" for n in range(5000)),
        SWEEP,
        "100,000",
    ),
    "runs": (
        "big.toml",
        lambda: f'seeds = "0-99999"\n[grid]\nr = [{TEN}]\nlambda1 = [{TEN}]\nlambda2 = [{TEN}]',
        SWEEP,
        "runs",
    ),
    "xml": (XML, lambda: "<a>" * 20_000_000, LEARN, "1 MiB"),
    "entities": (
        XML,
        lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e12;</a>',
        LEARN,
        "a.xml",
    ),
    "atoms": (XML, lambda: "<a/>", f"{LEARN} --n-atoms 1000000000", "16384"),
}
# Imports come first, so that the caps are on the work alone.
CAPPED = """
import resource, sys, psutil
import priortrack.cli.main, priortrack.flows.sweeping, priortrack.flows.learning
used = psutil.Process()
resource.setrlimit(resource.RLIMIT_AS, (used.memory_info().vms + (512 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (round(sum(used.cpu_times()[:2])) + 3,) * 2)
sys.exit(priortrack.cli.main.run(sys.argv[1:]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to a memory cap")
@pytest.mark.parametrize("case", CASES)
def test_a_refusal_takes_under_512_mib_and_3_seconds(tmp_path, case):
    name, make, line, limit = CASES[case]
    make_dataset(tmp_path / "data", 1)
    for folder in "Annotations", "JPEGImages":
        (tmp_path / "voc" / folder).mkdir(parents=True)
    (tmp_path / "voc/JPEGImages/a.png").symlink_to(tmp_path / "data/s0/img/0.png")
    if isinstance(content := make(), int):
        os.truncate(tmp_path / name, content)
    else:
        (tmp_path / name).write_text(content)
    command = [sys.executable, "-c", CAPPED, *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    (tmp_path / name).unlink()
    assert_refused(done, limit)
