"""A document as a table, as a dict and in a notebook."""

import json
from dataclasses import replace

from subevent_core import Document, Mention, Relation
from subevent_core.syntax.words import with_words

STORM = Document("storm", "In the storm, waves <b>flooded</b> it.", "en").annotated(
    [Mention("a", 7, 12, "storm"), Mention("b", 23, 30, "flooded")],
    [Relation("a", "b", "PARENT-CHILD", 0.9)],
)


def test_the_table_has_the_words_beside_the_ids_and_the_same_types_when_it_is_empty():
    table = STORM.to_pandas()
    row = ["storm", "a", "storm", "PARENT-CHILD", "b", "flooded", 0.9, 7, 12, 23, 30]
    assert table.to_numpy().tolist() == [row]
    assert Document("a", "").to_pandas().dtypes.equals(table.dtypes)


def test_a_dict_passes_through_json_and_back():
    split = with_words(STORM)
    assert Document.from_dict(json.loads(json.dumps(split.to_dict()))) == STORM
    assert Document.from_dict(split.to_dict(words=True)) == split


def test_a_long_document_stays_short_on_the_screen_and_says_so():
    long = replace(STORM, text=STORM.text * 2000)
    assert repr(long).endswith("…', 2 mentions, 1 relation>")
    assert len(repr(long)) < 120
    for document in (long, with_words(long)):
        html = document._repr_html_()
        assert len(html) < 20_000
        assert ("of 76,000 characters" in html, "<svg" in html, "<b>" in html) == (
            True,
            True,
            False,
        )
