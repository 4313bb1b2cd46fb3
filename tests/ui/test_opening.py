import pytest

from subevent_core.nn import models
from subevent_core.ui.predict import opening
from subevent_core.ui.shell.state import examples


def test_the_saved_example_is_what_the_shipped_model_gives(lens):
    saved, live = opening.result(), lens.predict(examples()[0])
    assert saved, "The weights have changed. Run: python -m subevent_core.ui.predict.opening"

    def links(document):
        return {
            (document.mention(r.source).start, r.label, document.mention(r.target).start)
            for r in document.relations
        }

    # Precision differs between machines, which may move a link across its threshold.
    assert len(links(saved) & links(live)) == pytest.approx(
        len(links(saved) | links(live)), rel=0.2
    )


def test_it_is_not_shown_for_other_weights(monkeypatch):
    monkeypatch.setattr(models, "digest", lambda model: "other")
    assert opening.result.__wrapped__() is None
