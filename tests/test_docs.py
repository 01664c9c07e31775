"""The manual's Python examples run, and its links lead somewhere."""

import re
import runpy

import pytest
from helpers import ROOT, write_video

from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.psp_settings import PspSettings
from priortrack.trackers.tvp_settings import TvpSettings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.stem)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs(code, animation, photos, clip, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video("clip.mp4", animation[0][:3])
    (tmp_path / "photos").symlink_to(photos)
    (tmp_path / "OTB100").symlink_to(clip.parent)
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    assert any(not name.startswith("__") for name in runpy.run_path("example.py"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("pages", "settings"),
    [(["fused"], FusedSettings), (["tvp"], TvpSettings), (["psp", "tvp"], PspSettings)],
)
def test_the_manual_gives_every_settings_default(pages, settings):
    documented = {}
    for page in reversed(pages):
        text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
        for names, values in re.findall(r"(?m)^\| (`[\w`, ]+`) \| (.*?) \|", text):
            documented |= zip(re.findall(r"\w+", names), values.split(", "), strict=False)
    defaults = settings().as_dict()
    assert settings(**{name: documented[name] for name in defaults}).as_dict() == defaults
