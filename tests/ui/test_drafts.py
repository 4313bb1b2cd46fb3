from subevent_core.document import Document
from subevent_core.ui.shell import drafts
from tests.analysis.made_up import corpus


def test_a_draft_comes_back_whole_under_its_own_key_only():
    first, second = corpus(0)[1][:2]
    key = drafts.keep(first)
    assert key == drafts.keep(first) != drafts.keep(second)
    assert drafts.kept(key, Document) == first
    assert drafts.kept(key, str) is None
    assert drafts.kept(key[::-1], Document) is None
