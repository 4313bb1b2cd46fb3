import pytest
from click.testing import CliRunner

import subevent_core
from subevent_core.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, request):
    """`subevent ...` in an empty folder, with the shared model. `run.loads` counts its loads."""
    monkeypatch.chdir(tmp_path)
    load = subevent_core.load

    def shared(*arguments, **options):
        run.loads += 1
        with monkeypatch.context() as patch:
            patch.setattr(subevent_core, "load", load)
            return request.getfixturevalue("lens")

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    run.loads = 0
    monkeypatch.setattr(subevent_core, "load", shared)
    return run
