import pytest
from hypothesis import given
from hypothesis import strategies as st

from subevent_core.document import LANGUAGES, Document, Mention, Word
from subevent_core.mentions.descriptions import describe

LABELS = "nsubj obj obl xcomp conj acl compound amod nmod aux mark advmod det case flat".split()


def parsed(language, tree):
    """Each word is FORM/HEAD/LABEL, with heads from 1. A star before it makes it a mention."""
    text, words, mentions = "", [], []
    for entry in tree.split():
        form, head, label = entry.lstrip("*").split("/")
        above = int(head) - 1 if int(head) else None
        words.append(Word(form, len(text), len(text + form), 0, above, label))
        if entry[0] == "*":
            mentions.append(Mention(f"e{len(words)}", len(text), len(text + form), form))
        text += form + " "
    return Document("d", text, language, tuple(words)).annotated(mentions)


CASES = {
    "quake flattened buildings in Palu; quake sparked fires": (
        "en",
        "The/2/det quake/3/nsubj *flattened/0/root buildings/3/obj in/6/case Palu/3/obl and/8/cc "
        "*sparked/3/conj fires/8/obj",
    ),
    "No data was lost [denied]": ("en", "No/2/det data/4/nsubj was/4/aux *lost/0/root"),
    "Ford plans to close plants; Ford plans to close plants [planned]": (
        "en",
        "Ford/2/nsubj *plans/0/root to/4/mark *close/2/xcomp plants/4/obj",
    ),
    "strike [denied]": ("en", "Unions/2/nsubj cancelled/0/root the/4/det *strike/2/obj"),
    "talks between Ann and Bo": (
        "en",
        "*talks/0/root between/3/case Ann/1/nmod and/5/cc Bo/3/conj",
    ),
    "2 to 3 inches fell": ("en", "2/4/nummod to/3/case 3/1/nmod inches/5/nsubj *fell/0/root"),
    "man fled": ("en", "the/2/det man/0/root who/4/nsubj *fled/2/acl"),
    "storm; drie daken waaiden tijdens storm weg": (
        "nl",
        "Tijdens/3/case de/3/det *storm/4/obl *waaiden/0/root drie/6/nummod daken/4/nsubj "
        "weg/4/compound",
    ),
    "GM vraagt uitstel aan": ("nl", "GM/2/nsubj *vraagt/0/root uitstel/2/obj aan/2/compound"),
    "dak is ingestort": ("nl", "omdat/5/mark het/3/det dak/5/nsubj is/5/aux *ingestort/0/root"),
    "toget kører ikke [denied]": ("da", "Nu/2/advmod *kører/0/root toget/2/nsubj ikke/2/advmod"),
    "Repsol cerrará la planta [planned]": (
        "es",
        "Repsol/2/nsubj *cerrará/0/root la/4/det planta/2/obj",
    ),
    "Tren gelmedi [denied]": ("tr", "Tren/3/nsubj yine/3/advmod *gelmedi/0/root"),
    "پولیس نے حملہ نہیں کیا [denied]": (
        "ur",
        "پولیس/5/nsubj نے/1/case *حملہ/5/compound نہیں/5/advmod کیا/0/root",
    ),
}


@pytest.mark.parametrize("expected", CASES, ids=range(len(CASES)))
def test_a_description_says_who_did_what_and_whether_it_happened(expected):
    assert "; ".join(map(str, describe(parsed(*CASES[expected])))) == expected


def test_a_dutch_verb_gets_its_particle_back():
    [found] = describe(parsed(*CASES["GM vraagt uitstel aan"]))
    assert found.action == "aanvraagt"


@given(st.sampled_from([*LANGUAGES, "fr"]), st.integers(1, 12), st.randoms())
def test_any_tree_gives_words_of_the_sentence_with_the_mention_among_them(language, size, random):
    order = random.sample(range(1, size + 1), size)
    heads = {word: random.choice(order[:n] or [0]) for n, word in enumerate(order)}
    tree = " ".join(f"*w{n}/{heads[n]}/{random.choice(LABELS)}" for n in sorted(heads))
    document = parsed(language, tree)
    for mention, found in zip(document.mentions, describe(document), strict=True):
        words = found.text.split()
        assert mention.text in words
        assert len(set(words)) == len(words) and set(words) <= set(document.text.split())
