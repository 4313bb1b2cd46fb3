from dataclasses import replace

import numpy as np
import pytest

from subevent_core.document import Document, Mention
from subevent_core.mentions import particulars
from subevent_core.subevents import features
from subevent_core.subevents.pairs import Layout
from subevent_core.syntax.words import with_words


def flat(text, language="en"):
    """Each sentence hangs from its first word, which is its one mention."""
    document, words, mentions = with_words(Document("d", text, language)), [], []
    for span in document.sentences():
        root = document.words[span[0]]
        mentions.append(Mention(f"e{span[0]}", root.start, root.end, root.text))
        for n in span:
            words.append(
                replace(document.words[n], head=span[0] if n > span[0] else None, label="x")
            )
    return replace(document, words=tuple(words)).annotated(mentions)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Riots on Monday 3 May 1968", {"weekday": 1, "day": 3, "month": 5, "year": 1968}),
        ("en", "Riots may spread to Lyon", {"name": "lyon"}),
        ("en", "Battles of the 38th season at 14:05", {"ordinal": 38, "hour": 14}),
        ("en", "Riots in the Second war", {"ordinal": 2}),
        ("nl", "Rellen op zaterdagavond met 200 mensen", {"weekday": 6, "number": 200}),
        ("da", "Uro den tredje søndag i marts", {"ordinal": 3, "weekday": 7, "month": 3}),
        ("es", "Disturbios el primer martes de enero", {"ordinal": 1, "weekday": 2, "month": 1}),
        (
            "tr",
            "Olaylar cumartesi 2019'da Ankara'da",
            {"weekday": 6, "year": 2019, "name": "ankar"},
        ),
        ("ur", "فسادات جمعرات ۱۹۹۲", {"weekday": 4, "year": 1992}),
    ],
)
def test_particulars_are_found_in_each_language(language, text, expected):
    [(own, _)] = particulars.of_mentions(flat(text, language), [0])
    assert own == {kind: {value} for kind, value in expected.items()}


@pytest.mark.parametrize(
    ("second", "state"),
    [
        ("Battle from 1939 to 1945.", features._EQUAL),
        ("Battle in 1939.", features._SHARED),
        ("Battle in 1942.", features._WITHIN),
        ("Battle in 1950.", features._CLASH),
        ("Battle at sea.", 1),
    ],
)
def test_years_agree_lie_within_a_range_or_clash(second, state):
    document = flat(f"War from 1939 to 1945. {second}")
    clashes = features._Clashes(document, Layout(document))
    assert clashes(np.array([0]), np.array([1]))[0, 0] == state
