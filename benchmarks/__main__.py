"""Run the benchmarks that are named, or all of them: `python benchmarks [NAME ...]`."""

import ast
import subprocess
import sys
from pathlib import Path

SUPPORT = {"__main__", "common", "long_videos", "services"}
scripts = {p.stem: p for p in sorted(Path(__file__).parent.glob("*.py")) if p.stem not in SUPPORT}
if unknown := set(sys.argv[1:]) - set(scripts):
    sys.exit(f"there is no benchmark {min(unknown)!r}: choose from {', '.join(scripts)}")

failed = []
for name in sys.argv[1:] or scripts:
    purpose = ast.get_docstring(ast.parse(scripts[name].read_text(encoding="utf-8"))) or ""
    print(f"\n## {name}\n{purpose.splitlines()[0]}\n", flush=True)
    if subprocess.run([sys.executable, scripts[name]]).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
