import os
import shutil
import subprocess
import sys
from pathlib import Path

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
