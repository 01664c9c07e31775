"""Use an installed priortrack as a newcomer would. `.ci/wheel` runs it in an empty folder."""

import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import priortrack
from priortrack.demo import write_clip

PACKAGE = Path(priortrack.__file__).parent
COMMAND = Path(sys.executable).with_name("priortrack")
KCF = "--tracker", "kcf"  # It compiles nothing.


def run(*args: str) -> str:
    return subprocess.check_output([COMMAND, *args], text=True, timeout=300)


def check_files(sources: Path) -> None:
    assert PACKAGE.is_relative_to(sys.prefix), PACKAGE
    expected = {name.removeprefix("src/priortrack/") for name in sources.read_text().splitlines()}
    assert "py.typed" in expected
    missing = sorted(name for name in expected if not (PACKAGE / name).is_file())
    assert not missing, f"the wheel lacks {missing}"


def check_packaged_data() -> None:
    assert priortrack.load_prior().atoms.shape == (1024, 128)
    assert "to_run" in run("sweep", "clips", "--config", "lambdas", "--dry-run")


def check_tracking() -> None:
    run("track", "clips/one", *KCF, "--out", "track.csv", "--video", "track.mp4")
    assert len(Path("track.csv").read_text().splitlines()) == 4


def check_flow_and_report() -> None:
    run("evaluate", "clips", *KCF, "--sequences", "one", "--workers", "1")
    run("report", "--out", "report.html", "--export", "paper")
    assert "Evaluation on clips" in Path("report.html").read_text(encoding="utf-8")
    assert Path("paper/figures/success-ope.pdf").read_bytes().startswith(b"%PDF")


def check_page() -> None:
    line = COMMAND, "ui", "track.mp4", *KCF, "--work", "work"
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<script" in browser.open(server.stdout.readline().strip(), timeout=60).read()
        finally:
            server.terminate()


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith(("PREFECT_", "DASK_", "PYTHON"))]:
        del os.environ[name]
    for name in "PREFECT_HOME", "PRIORTRACK_STORE", "XDG_CACHE_HOME":
        os.environ[name] = os.path.abspath(name.lower())
    check_files(Path(sys.argv[1]))
    for name in "one", "two":
        write_clip(Path("clips", name), 3)
    check_packaged_data()
    check_tracking()
    check_flow_and_report()
    check_page()
