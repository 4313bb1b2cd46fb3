import pytest
from streamlit.testing.v1 import AppTest

from subevent_core import paths
from subevent_core.analysis.sessions import Session
from subevent_core.analysis.slices import Slice
from subevent_core.analysis.store import Store
from subevent_core.ui.error_analysis.view import View
from tests.analysis.made_up import corpus, scored


@pytest.fixture
def app():
    Store().save(scored(*corpus(1, protocol="hieve")), "run")
    app = AppTest.from_file(paths.PROJECT / "app.py", default_timeout=120)
    return app.switch_page("pages/error_analysis.py").run()


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def test_a_view_survives_its_url():
    part = Slice({"topic": ("a&b", "é")}, "null")
    view = View(run="1e5", session=2, corrected=True, slice=part, pair=0, range=(0.1, 0.5), tag="7")
    assert View.read(view.parameters()) == view


def test_scoring_with_a_correction_removes_an_error(app):
    def errors():
        heading = next(m.value for m in app.markdown if "surest first" in m.value)
        return int(heading.rpartition(" ")[2])

    before = errors()
    predicted = next(m.value for m in app.markdown if ", predicted " in m.value).rpartition(" ")[2]
    labelled(app.selectbox, "it should be").select(predicted).run()
    assert errors() == before
    app.toggle[0].set_value(True).run()
    assert app.query_params["pair"]
    labelled(app.button, "Next").click().run()
    assert errors() == before - 1


def test_a_session_is_named_renamed_and_deleted(app):
    for button, name in (("Start a new session", "first"), ("Rename", "second")):
        labelled(app.text_input, "Session name").input(name)
        labelled(app.button, button).click().run()
        assert [session.name for session in Session.all(Store())] == [name]
    labelled(app.checkbox, "Delete the session").check().run()
    labelled(app.button, "Delete the session").click().run()
    assert (Session.all(Store()), len(Store().runs()), len(app.exception)) == ([], 1, 0)


def test_a_refused_note_stays_in_its_box(app):
    app.text_area[0].input("x" * 30_000).run()
    assert "over the limit" in app.toast[0].value
    assert len(app.text_area[0].value) == 30_000


def test_a_link_alone_loads_no_other_model(app):
    app.query_params.update(tab="Similarity", embedder="no-such-folder")
    assert labelled(app.run().button, "Load no-such-folder")
    assert not app.error
