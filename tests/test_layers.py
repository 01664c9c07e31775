import ast
import gc
import subprocess
import sys

import pytest
from helpers import ROOT, write_video

from priortrack.cli.main import run

LAYERS = ["src/priortrack", "storage", "tasks", "flows", "cli"]
# A library belongs to its layer and to those above.
OWNERS = {"zarr": 1, "obstore": 1, "dask": 2, "distributed": 2, "prefect": 3, "click": 4}
OWNERS |= {f"priortrack.{name}": level for level, name in enumerate(LAYERS) if level}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    above = tuple(f"{name}." for name, level in OWNERS.items() if level > LAYERS.index(layer))
    imports = [
        (path, name)
        for path in (ROOT / layer).rglob("*.py*")
        if path.suffix in (".py", ".pyi")
        for name in imports_of(path)
    ]
    assert imports
    assert [(path, name) for path, name in imports if f"{name}.".startswith(above)] == []


@pytest.mark.parametrize(
    ("args", "unwanted"),
    [
        (["--help"], {"numpy", "prefect"}),
        (["track", "{clip}", "--out", "{out}"], {"prefect", "distributed", "zarr"}),
        (["track", "{video}", "--box", "9,9,40,40", "--out", "{out}"], {"natsort", "sklearn"}),
    ],
)
def test_a_command_imports_only_what_it_needs(clip, animation, tmp_path, args, unwanted):
    video = write_video(tmp_path / "clip.mkv", animation[0][:2])
    args = [arg.format(clip=clip, video=video, out=tmp_path / "out.csv") for arg in args]
    code = f"import sys, priortrack.cli.main as m; assert m.run({args}) == 0; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not unwanted & set(loaded)


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--tracker", "none"], 2)])
def test_track_leaves_the_collector_at_work(clip, tmp_path, flags, status):
    n_frozen = gc.get_freeze_count()
    assert run(["track", str(clip), "--out", str(tmp_path / "out.csv"), *flags]) == status
    assert gc.isenabled()
    assert gc.get_freeze_count() <= n_frozen
