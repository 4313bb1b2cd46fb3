import pytest
from hypothesis import HealthCheck, settings

import subevent_core
from subevent_core import paths

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or writes the user's own runs and models."""
    monkeypatch.setenv("SUBEVENT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def lens():
    return subevent_core.load(device="cpu")


@pytest.fixture(scope="session")
def corpora():
    if not (paths.corpora() / "hieve").is_dir():
        pytest.skip("needs the public corpora: set SUBEVENT_DATA")
    return paths.corpora()
