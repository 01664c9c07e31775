import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import priortrack

SCRIPT = """
import logging, numpy, priortrack
logging.basicConfig(level=logging.INFO)
from priortrack.kernels.logistic import squash
squash(numpy.zeros(3))
print(priortrack.__file__)
"""


def test_a_read_only_install_compiles_once_and_says_so(tmp_path):
    package = tmp_path / "site" / "priortrack"
    ignore = shutil.ignore_patterns("__pycache__", "*.npz")
    shutil.copytree(Path(priortrack.__file__).parent, package, ignore=ignore)
    (package / "kernels" / "__pycache__").touch()  # Unlike a mode, this stops the superuser too.
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {
        "PYTHONPATH": str(package.parent),
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
    }
    first, second = (
        subprocess.run([sys.executable, "-c", SCRIPT], env=env, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stdout == second.stdout == f"{package / '__init__.py'}\n"
    assert "compiling" in first.stderr
    assert second.stderr == ""


@pytest.mark.parametrize("tracker", ["fused", "tvp"])
def test_compiled_kernels_load_without_the_compiler(clip, tmp_path, tracker):
    """After an upgrade of Numba, see `kernels/loading.py`."""
    args = ["track", str(clip), "--tracker", tracker, "--out", str(tmp_path / "out.csv")]
    code = f"import sys, priortrack.cli.main as m; assert m.run({args}) == 0; print(*sys.modules)"
    for _ in range(2):  # The first may compile.
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba.np.arraymath", "scipy.linalg"} & set(loaded)
