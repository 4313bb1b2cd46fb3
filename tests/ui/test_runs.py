from types import SimpleNamespace

from subevent_core.analysis.store import SavedRun
from subevent_core.formats.store.database import now
from subevent_core.ui.error_analysis import runs


def test_a_demo_run_from_before_the_weights_changed_is_computed_again(monkeypatch):
    monkeypatch.setattr(runs, "model_name", lambda: "fast")
    monkeypatch.setattr(runs, "_evaluate", lambda *arguments: "computed")
    old = SavedRun("a", "fast on demo", "demo", "1971-01-01T00:00:00+00:00")
    new = SavedRun("b", "fast on demo", "demo", now())
    assert runs.demo(SimpleNamespace(runs=lambda: [old])) == "computed"
    assert runs.demo(SimpleNamespace(runs=lambda: [new, old])) == new
