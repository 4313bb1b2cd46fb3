"""The wheel, installed outside the checkout."""

import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from subevent_core import paths

PAGES = sorted(path.stem for path in (paths.PROJECT / "pages").glob("*.py"))


@pytest.mark.skipif(
    not os.environ.get("SUBEVENT_TEST_WHEEL"), reason="builds a wheel: set SUBEVENT_TEST_WHEEL=1"
)
def test_the_wheel_predicts_trains_and_serves_every_page(tmp_path, start_server, page, visit):
    site = tmp_path / "site"

    def python(*arguments, **options):
        env = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True, **options)

    python("-m", "build", "--wheel", "--outdir", tmp_path, paths.PROJECT)
    python("-m", "pip", "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl"))
    where = python("-c", "from subevent_core import paths; print(paths.PROJECT)")
    assert where.startswith(str(site))

    small = "train=demo:da", "dev=demo:nl", "schedule.epochs=1", "output=mine"
    python(site / "bin" / "subevent", "train", "subevents", *small)
    text = "During the storm, waves flooded the harbour."
    line = python(
        site / "bin" / "subevent", "predict", "-", "--model=mine", "--format=json", input=text
    )
    assert [mention["text"] for mention in json.loads(line)["mentions"]][-1] == "flooded"

    server = start_server(env={"PYTHONPATH": site})
    for name in PAGES:
        visit("" if name == "predict" else name, on=server)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        assert page.get_by_test_id("stAlertContentError").count() == 0, name
    assert "Traceback" not in server.log.read_text()
