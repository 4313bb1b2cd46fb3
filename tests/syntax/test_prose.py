"""Text as people copy it reads as the clean text does, with offsets into the copy."""

import json
from itertools import groupby, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subevent_core.document import Document, Mention
from subevent_core.mentions.spans import covered_words
from subevent_core.normalise.forms import MAX_CHARACTERS, forms
from subevent_core.syntax.language import detect
from subevent_core.syntax.words import split, with_words

FILE = Path(__file__).parents[1] / "data" / "copied" / "cases.jsonl"
CASES = [c for c in map(json.loads, FILE.read_bytes().splitlines()) if c["kind"] == "text"]
PARAPHRASED = {"dutch-s-place", "danish-ordinal-name", "turkish-roman", "et-al"}


def read(text, language="en"):
    words = split(text, language)
    assert all(word.text == text[word.start : word.end] for word in words)
    sentences = groupby(zip(words, forms(words), strict=True), lambda pair: pair[0].sentence)
    return " | ".join(" ".join(form for _, form in pairs) for _, pairs in sentences)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_copy_reads_as_the_clean_text(case):
    language = detect(case["text"])
    assert language == detect(case["clean"])
    copied, clean = read(case["text"], language), read(case["clean"], language)
    if case["id"] in PARAPHRASED:
        assert copied.count("|") == clean.count("|")
    elif case["id"] == "bullets-dash":
        assert copied.replace(" :", "") == clean.replace(" .", "")
    elif case["id"] == "caps-en":  # To tell which words are names takes an encoder's vocabulary.
        assert copied == clean.replace("Monday", "monday").replace("Tuesday", "tuesday")
    else:
        assert copied == clean


@pytest.mark.parametrize(
    "text",
    [
        "The storm flood-\r\n  ed the town. It sank.",
        "The storm flood\u2010\ned the town.[a][12, 13] It sank.[when?]",
        "The storm[3] flooded the town.²˒³ It sank.†",
        "The storm flooded the town.12 It sank.",
        "The storm flooded the town.<sup id='c'><a href='#n'>[1]</a></sup> It sank.",
        "The **storm** _flooded_ the `town`.[^1] ***It*** ~~sank~~.",
        "The **storm *flooded* the** town. It sank.",
        '> The [storm][s] flooded\n> the [town](http://a.org/T_(x) "Riot").\n\n---\n'
        "It sank. ![a fire](f.png)\n\n[s]: https://a.org/raid",
        "The storm flooded the town.[[1]](#cite-1) It sank.",
        "<!DOCTYPE html><style>p>a{}</style><!-- raid --><P CLASS=x hidden>The <b>s</b>torm "
        "flooded&nbsp;the&#32;town.<img alt='a > b' src='x'></P><script>raid()</script>It sank.",
        "The storm fl&amp;#111;oded the town.<br>It sank.",
        "\x1b[1;32mThe storm\x1b[0m flooded the town. It sank.",
        "The [[Gale|storm]] flooded the [[town]].(1) It sank.*",
        "i. The storm flooded the town.\nii. It sank.",
        "2.1 The storm flooded the town.\n2.2 It sank.",
        "- [x] The storm flooded the town.\n- [ ] It sank.",
        "• The storm flooded the town.\n• It sank.",
        "  * The storm flooded\n    the town.\n  * It sank.",
        "1) The storm flooded the town.\n\n2) It sank.",
        "(a) The storm flooded the town.\n(b) It sank.",
        "THE STORM FLOOD-\nED THE TOWN. IT SANK.",
        "The storm ![](data:image/png;base64,"
        + "aB3+/x" * 20_000
        + "==) flooded the town. It sank.",
        "The storm flooded the town.\n" + ("aB3+/x" * 12 + "\n") * 50 + "aB==\nIt sank.",
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_marks_of_each_kind_are_passed_over(text):
    assert read(text) == "The storm flooded the town . | It sank ."


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "# Dam bursts\nrivers rise and the town floods",
            "Dam bursts | rivers rise and the town floods",
        ),
        (
            "en",
            "They did:\n- raid it\n- burn it\nPolice came.",
            "They did : | raid it | burn it | Police came .",
        ),
        (
            "en",
            "Storm floods the old harbour\nCrews saved forty people.",
            "Storm floods the old harbour | Crews saved forty people .",
        ),
        (
            "en",
            "Police arrested the head of\nHamas late on that day.",
            "Police arrested the head of Hamas late on that day .",
        ),
        (
            "en",
            "The storm hit the coast\n- as was feared - at noon.",
            "The storm hit the coast - as was feared - at noon .",
        ),
        (
            "en",
            "The toll rose last night to\n12. Police then came in.",
            "The toll rose last night to 12 . | Police then came in .",
        ),
        (
            "en",
            "A 12-\nyear war, well-\nknown, is well-known.",
            "A 12-year war , well-known , is well-known .",
        ),
        (
            "en",
            "It is 5 km² or 10³ [sic] if a < b and c > 2 * 3 * 4.",
            "It is 5 km2 or 103 [ sic ] if a < b and c > 2 * 3 * 4 .",
        ),
        (
            "en",
            '"[The] raid by NATO and AT&T failed."',
            '" [ The ] raid by NATO and AT&T failed . "',
        ),
        (
            "en",
            "Berg et al. (2004) agree with Li et al. Waves rose.",
            "Berg et al. ( 2004 ) agree with Li et al. | Waves rose .",
        ),
        (
            "nl",
            "De in-\nen uitvoer van Noord-\nHolland daalde.",
            "De in - en uitvoer van Noord-Holland daalde .",
        ),
        (
            "da",
            "Den 101. Luftlandedivision kom. Tallet steg fra 12. Politiet kom.",
            "Den 101. Luftlandedivision kom . | Tallet steg fra 12 . | Politiet kom .",
        ),
        ("da", "1. maj kom de.\n2. maj gik de.", "1. maj kom de . | 2. maj gik de ."),
        ("da", "Kun 4.-9. klasse gik 3.–5. maj.", "Kun 4. - 9. klasse gik 3. – 5. maj ."),
        ("tr", "XIV. Louis 100. Yıl ve 2.Dünya dedi.", "XIV. Louis 100. Yıl ve 2. Dünya dedi ."),
        ("ur", "طوفـــان نے حمله كيا ۔ ۔ ۔ شہر ڈوبا؟؟", "طوفان نے حملہ کیا ۔ | شہر ڈوبا ؟"),
        ("ar", "هذه مدينة كبيرة", "هذه مدينة كبيرة"),
    ],
)
def test_what_only_looks_like_a_mark_stays(language, text, expected):
    assert read(text, language) == expected


def test_joining_words_does_not_make_other_lines_look_short():
    text = "The storm that came in de-\nstroyed the house of Mayor\nBerg and his family."
    assert "|" not in read(text)


def test_a_vocabulary_tells_names_from_other_words():
    known = {"nato": [900, 901], "NATO": [500], "Berg": [700], "ısrar": [800], "raid": [600]}
    words = split("THE NATO RAID, BERG, ISRAR", "en")
    found = forms(words, lambda spellings: [known.get(s, [9000] * 3) for s in spellings])
    assert found == ["The", "NATO", "raid", ",", "Berg", ",", "ısrar"]


def test_a_giant_token_is_one_word_of_which_the_start_is_read():
    words = split("It hit " + "aB3+/x" * 20_000 + " hard.", "en")
    assert [len(form) for form in forms(words)] == [2, 3, MAX_CHARACTERS, 4, 1]


def test_a_given_mention_inside_markup_still_covers_a_word():
    text = "The storm hit.[raid] It sank.[1]"
    document = with_words(Document("d", text, "en", mentions=(Mention("e1", 15, 19, "raid"),)))
    (span,) = covered_words(document)
    assert [document.words[index].text for index in span] == ["raid"]
    assert document.words[-1].text == "."


PARTS = [
    *"ab A1.\n\r*_[]()|#-•²\u00ad\u0301",
    "<b>",
    "</p>",
    "&amp;",
    "&frac12;",
    "](x)",
    "\n- ",
    "# ",
]


@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join), st.sampled_from(["en", "da"]))
def test_words_of_any_markup_point_into_the_text_in_order(text, language):
    words = split(text, language)
    assert all(word.text == text[word.start : word.end] != "" for word in words)
    assert all(a.end <= b.start and b.sentence - a.sentence in (0, 1) for a, b in pairwise(words))
    assert len(forms(words)) == len(words)
