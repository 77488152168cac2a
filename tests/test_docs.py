"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from resight.demo import FOOTAGE

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S))


@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("operators", ["first.mp4", "found.html"]),
        ("developers", ["site", "live"]),
        ("researchers", ["cmc.png", "scores.npz"]),
    ],
)
def test_a_guide_runs(page, made, tmp_path, dressed):
    shutil.copy(FOOTAGE / "visitor.jpg", tmp_path)
    (tmp_path / "recordings").mkdir()
    for camera in ("entrance", "yard"):
        named = tmp_path / "recordings" / f"{camera}_20270104081500.mp4"
        shutil.copy(FOOTAGE / f"{camera}.mp4", named)
    shutil.copytree(dressed / "photos", tmp_path / "people")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    shell, python = (examples(f"docs/{page}.md", language) for language in ("sh", "python"))
    python += examples("README.md", "python") * (page == "operators")
    for line in (["sh", "-ec", shell], [sys.executable, "-c", python]):
        done = subprocess.run(
            line, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    assert all((tmp_path / name).exists() for name in made)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_reference_names_only_real_options():
    from typer.main import get_command

    from resight.cli import app

    def options(command):
        below = getattr(command, "commands", {}).values()
        own = {name for given in command.params for name in (*given.opts, *given.secondary_opts)}
        return own.union(*map(options, below))

    pages = [page for page in PAGES if page.stem != "cluster"]  # That has Ray's too.
    named = {
        name for page in pages for name in re.findall(r"(?<![\w-])--[a-z][\w-]+", page.read_text())
    }
    assert named - options(get_command(app)) == {"--help"}
