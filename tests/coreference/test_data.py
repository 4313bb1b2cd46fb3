import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subevent_core.coreference import data, dutch, inputs
from subevent_core.document import Document, Mention, Word
from subevent_core.errors import InputError
from subevent_core.formats import pairs as pair_tables
from subevent_core.formats.corpora import ecbplus
from subevent_core.formats.io import markup
from subevent_core.training.coreference import sources, twins
from subevent_core.training.coreference.clauses import widened
from subevent_core.training.coreference.train import CoreferenceRecipe, read_splits


@given(st.sets(st.text(max_size=5), min_size=3, max_size=200), st.randoms())
def test_a_split_is_70_15_15_whatever_the_order(names, random):
    splits = data.split_names(names)
    assert splits == data.split_names(random.sample(sorted(names), len(names)))
    for split, share in zip(data.SPLITS, (0.7, 0.15, 0.15), strict=True):
        count = list(splits.values()).count(split)
        assert count >= 1
        assert abs(count - share * len(names)) < 2


def test_no_topic_of_the_dutch_corpus_crosses_a_split():
    names = [story.name for split in data.SPLITS for story in dutch.stories(split)]
    assert len(names) == len(set(names)) == len(dutch.stories()) >= 40


def test_no_topic_of_a_table_crosses_a_split(table):
    splits = read_splits(CoreferenceRecipe(task="coreference", train=str(table), output=""))
    parts = (data.joined(splits.train[0][0]), splits.dev, splits.test)
    events = [{s.text.split()[-1] for s in part.spans} - {"anders"} for part in parts]
    assert [len(own) for own in events] == [7, 1, 2]
    assert len(set.union(*events)) == 10


def test_given_splits_that_share_a_topic_are_refused(table):
    with pytest.raises(InputError, match="is in both train and dev"):
        read_splits(CoreferenceRecipe(task="", train=str(table), dev=str(table), output=""))


def test_rows_without_topics_stay_together_when_they_share_a_mention(tmp_path):
    (path := tmp_path / "p.csv").write_text(
        "mention_a,mention_b,label\na,b,none\nc,d,none\nb,e,none"
    )
    assert [len(topic.pairs) for topic in sources.load(str(path))] == [2, 1]


def test_the_outlines_hold_no_mention_of_the_test_topics():
    outlines, test = (
        {span.text.casefold() for topic in dutch.named(name) for span in topic.spans}
        for name in ("dutch:outlines", "dutch:test")
    )
    assert outlines and test and not outlines & test


def test_twins_set_a_story_against_the_one_most_like_it():
    def topic(event, sentence):
        rows = [pair_tables.Pair(f"de {event}", "het drama", sentence, sentence, "IDENTITY")]
        return data.from_rows(rows, sentence)

    names = {"Lawine in Davos": "lawine", "Staking bij Opel": "staking", "Lawine in Lech": "lawine"}
    found = twins.paired([topic(event, name) for name, event in names.items()], "nl")
    [own] = [own for own in found if own.name == "Lawine in Davos and Lawine in Lech"]
    texts = [
        (own.spans[a].text, own.spans[b].text) for a, b in own.pairs[own.gold == data.NOT_SAME]
    ]
    assert texts == [("de lawine", "de lawine"), ("het drama", "het drama")]
    assert (own.gold == data.IDENTICAL).sum() == 2


def test_the_corpus_is_well_formed():
    for story in dutch.stories():
        assert len(story.articles) == 3
        assert not any(mark in article.text for article in story.articles for mark in "[]")
        codes = {m.cluster.partition(":")[2] for a in story.articles for m in a.mentions}
        assert {code for own in story.listed.values() for pair in own for code in pair} <= codes
        topic = story.topic
        assert all((topic.gold[topic.hard[k]] == data.APART).all() for k in dutch.HARD_CASES[1:])
    for split in data.SPLITS:
        hard = data.joined(dutch.named(f"dutch:{split}")).hard
        assert min(marks.sum() for marks in hard.values()) >= 50


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", "mention_a,mention_b,label\na,b,none\na,c,partof", 'row 3: label "partof".*Use'),
        ("p.csv", "mention_a,label\na,none", "no header row with mention_a.*mention_b"),
        ("p.csv", "mention_a,mention_b,label\na,b,", "row 2: label is empty. Fill"),
        ("p.csv", f"mention_a,mention_b,label\n{'a' * 501},b,none", "row 2: mention_a has 501"),
        ("p.jsonl", '\n{"mention_a": "a", "label": "none"}', "line 2: mention_b is empty"),
        ("p.jsonl", '{"mention_a": ["a"], "mention_b": "b"}', "line 1: mention_a is not text"),
    ],
)
def test_a_bad_table_gets_its_row_and_the_fix(name, content, message):
    assert pair_tables.is_table(content.encode(), name)
    with pytest.raises(InputError, match=message):
        pair_tables.read_bytes(content.encode(), name, labelled=True)


def test_json_lines_and_piped_csv_give_the_same_rows(table):
    rows = pair_tables.read(table)
    lines = (json.dumps({c: getattr(row, c) for c in row.__slots__}) for row in rows)
    assert pair_tables.read_bytes("\n".join(lines).encode(), "p.jsonl") == rows
    assert inputs.read(["-"], io.BytesIO(table.read_bytes())).rows == rows


def test_articles_and_pairs_are_told_apart(table):
    assert inputs.read_uploads({"a.csv": b"text\nEen storm."}).articles[0].text == "Een storm."
    with pytest.raises(InputError, match="both pair tables and articles"):
        inputs.read_uploads({"a.txt": b"Een storm.", "p.csv": table.read_bytes()})


def test_taking_pairs_keeps_their_mentions():
    topic, rows = dutch.stories("train")[0].topic, np.array([7, 2, 30])
    some = topic.take(rows)
    assert [some.spans[n] for n in some.pairs.flat] == [
        topic.spans[n] for n in topic.pairs[rows].flat
    ]


def test_a_trigger_widens_to_its_clause_without_other_events():
    text = "Tijdens de storm waaiden drie daken weg ."
    heads = [2, 2, 3, None, 5, 3, 3, 3]
    labels = "case det obl root nummod nsubj compound punct".split()
    words = [
        Word(form, start := text.index(form, 7 * bool(n)), start + len(form), 0, head, label)
        for n, (form, head, label) in enumerate(zip(text.split(), heads, labels, strict=True))
    ]
    triggers = [Mention(w.text, w.start, w.end, w.text) for w in words[2:4]]
    found = widened(Document("d", text, "nl", tuple(words)).annotated(triggers))
    assert [m.text for m in found.mentions] == ["de storm", "waaiden drie daken weg"]


def test_ecb_plus_keeps_the_checked_sentences_and_their_events():
    xml = b"""<Document><token t_id="1" sentence="0">Skip</token>
    <token t_id="2" sentence="1">Ann</token><token t_id="3" sentence="1">gave</token>
    <token t_id="4" sentence="1">up</token><Markables>
    <ACTION_OCCURRENCE m_id="1"><token_anchor t_id="1"/></ACTION_OCCURRENCE>
    <HUMAN_PART_PER m_id="2"><token_anchor t_id="2"/></HUMAN_PART_PER>
    <ACTION_OCCURRENCE m_id="3"><token_anchor t_id="3"/><token_anchor t_id="4"/></ACTION_OCCURRENCE>
    </Markables><Relations><CROSS_DOC_COREF note="ACT9"><source m_id="3"/></CROSS_DOC_COREF>
    </Relations></Document>"""
    assert ecbplus.parse(markup.parse(xml), "d", {"1"}).mentions == (
        Mention("e3", 4, 11, "gave up", "ACT9"),
    )


@pytest.mark.parametrize(("split", "size"), [("train", (574, 3808)), ("test", (206, 1780))])
def test_ecb_plus_has_its_published_size(corpora, split, size):
    found = list(ecbplus.load(corpora / "ecbplus", split))
    assert (len(found), sum(len(document.mentions) for document in found)) == size
