import pytest


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("The Seven Years' War ended in 1763.", {"Seven Years' War"}),
        ("The riots brought looting, arson and arrests.", {"looting", "arson", "arrests"}),
    ],
)
def test_punctuation_parts_events_but_not_a_name(lens, text, mentions):
    assert mentions <= {mention.text for mention in lens.prepare(text).mentions}
