"""The manual's `python` and `sh` blocks run, and its links and tables are true."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from subevent_core import paths
from subevent_core.training.experiments import results

PAGES = [paths.PROJECT / "README.md", *sorted((paths.PROJECT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True)
            assert done.returncode == 0, done.stderr.decode()


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", sorted(results.SHIPPED.glob("table*.json")), ids=lambda p: p.stem)
def test_the_result_tables_are_those_of_the_result_files(path):
    manual = (paths.PROJECT / "docs" / "results.md").read_text("utf-8")
    assert results.markdown(results.load(path)) in manual
