import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from subevent_core.cli import main
from subevent_core.coreference import clashes
from subevent_core.coreference.graph import COLUMNS, LIMITS
from subevent_core.coreference.linking import Linking
from subevent_core.document import Document, Mention
from subevent_core.errors import InputError, ModelError
from subevent_core.subevents.hierarchy import Hierarchy
from subevent_core.syntax.words import with_words


def article(id, marked, language="nl"):
    """Mentions stand between stars."""
    text, mentions = "", []
    for number, part in enumerate(marked.split("*")):
        if number % 2:
            mentions.append(Mention(f"e{number}", len(text), len(text + part), part))
        text += part
    return Document(id, text, language).annotated(mentions)


QUAKE = [
    article("a", "Een zware *aardbeving* trof dinsdag Izmir. In Izmir *stortten* flats in."),
    article("b", "Bij de *aardbeving* in Izmir zijn dinsdag tien flats *ingestort*."),
    article("c", "A strong *earthquake* hit Izmir on Tuesday. Flats in Izmir *collapsed*.", "en"),
]
OTHER = [
    article("x", "Een *aardbeving* bij Loppersum in Groningen *beschadigde* vrijdag boerderijen."),
    article("y", "Boerderijen in Loppersum hebben scheuren na de *aardbeving* in Groningen."),
]


@pytest.fixture(scope="module")
def graph_of(resolver, lens):
    return lambda articles: resolver.graph(articles, lambda: lens)


def shape(graph, articles):
    events = [frozenset((m.article, m.id) for m in event) for event in graph.events]
    own = {event for event in events if any(name in articles for name, _ in event)}
    return own, {(events[k.whole], events[k.part]) for k in graph.links if events[k.whole] in own}


def test_a_story_joins_languages_and_an_unrelated_one_changes_none_of_its_events(graph_of):
    alone, mixed = graph_of(QUAKE), graph_of([OTHER[0], *QUAKE, OTHER[1]])
    assert mixed.by_story() == [["x", "y"], ["a", "b", "c"]]
    assert {("a", "e1"), ("b", "e1"), ("c", "e1")} in shape(alone, "abc")[0]
    assert shape(mixed, "abc") == shape(alone, "abc")


def test_how_alike_two_articles_are_does_not_depend_on_the_others(resolver):
    few, many = (resolver.likeness([*map(with_words, own)]) for own in (QUAKE[:2], QUAKE + OTHER))
    for name, values in few.features.items():
        assert values[0] == pytest.approx(many.features[name][0], abs=0.01), name


def test_one_article_has_the_events_and_links_of_predict(graph_of, lens):
    text = "Tijdens de storm waaide een dak weg en vielen bomen om. De storm duurde uren."
    graph, hierarchy = graph_of([text]), Hierarchy.of(lens.predict(text))
    assert [[m.id for m in e] for e in graph.events] == [
        [m.id for m in e] for e in hierarchy.events
    ]
    assert list(graph.descriptions) == list(hierarchy.descriptions)
    assert set(graph.direct().links) == {replace(k, relation=None) for k in hierarchy.links}


def test_events_of_other_days_stay_apart_within_a_story(graph_of):
    text = "De *staking* van {} bij Tata Steel in IJmuiden kostte miljoenen."
    graph = graph_of([article(day, text.format(day)) for day in ("maandag", "vrijdag", "maandag")])
    assert graph.stories == (0, 0, 0)
    assert [[m.article for m in e] for e in graph.events] == [
        ["maandag", "maandag (2)"],
        ["vrijdag"],
    ]


def test_every_mention_is_listed_once_and_leads_back_to_its_sentence(graph_of):
    articles = [*QUAKE, article("empty", "Een kort bericht."), *OTHER]
    graph, texts = graph_of(articles), {a.id: a.text for a in articles}
    rows = graph.rows()
    assert len(rows) == sum(len(own.mentions) for own in articles)
    for row in rows:
        assert set(row) == set(COLUMNS)
        assert texts[row["article"]][row["start"] : row["end"]] == row["text"] in row["sentence"]
        assert row["text"] in row["description"]
    assert sorted(event for _, event, _ in graph.outline()) == [*range(len(graph.events))]
    assert any(note.startswith("empty: No events") for note in graph.notes)


def test_the_command_writes_the_graph_of_a_folder(tmp_path, lens, monkeypatch):
    monkeypatch.setattr("subevent_core.load", lambda **_: lens)
    (folder := tmp_path / "articles").mkdir()
    for name in ("a", "b"):
        (folder / f"{name}.txt").write_text("Tijdens de storm waaide het dak van de school.")
    arguments = ["corefer", str(folder), "--output", str(tmp_path / "events.json")]
    assert [CliRunner().invoke(main, arguments).exit_code for _ in range(2)] == [0, 2]
    graph = json.loads((tmp_path / "events.json").read_bytes())
    assert graph["stories"] == [{"id": "S1", "articles": ["a", "b"]}]
    assert graph["events"] and graph["format"] == 1
    assert all({m["article"] for m in e["mentions"]} == {"a", "b"} for e in graph["events"])
    CliRunner().invoke(main, [*arguments[:-1], str(tmp_path / "events.csv")])
    assert (tmp_path / "events.csv").read_bytes().startswith("event,".encode("utf-8-sig"))


def test_too_large_a_collection_is_refused_before_any_work(resolver):
    with pytest.raises(InputError, match="articles, over the limit"):
        resolver.graph(["Het regent."] * (LIMITS["articles"] + 1), lambda: None)


def test_a_model_can_bring_its_own_linking(tmp_path):
    (tmp_path / "linking.json").write_text('{"format": 2}')
    with pytest.raises(ModelError, match=r"linking\.json cannot be read"):
        Linking.beside(tmp_path / "coreference.safetensors")


@pytest.mark.parametrize(
    ("a", "b", "clash"),
    [
        ("de Eerste Wereldoorlog", "de Tweede Wereldoorlog", True),
        ("de verkiezingen van 2021", "de verkiezingen van 2023", True),
        ("de brand in Gent", "het vuur in Brugge", True),
        ("Ajax wint de beker", "Feyenoord wint de beker", True),
        ("the flood of May 1998", "the flood of June 1998", True),
        ("de verkiezingen van 2021", "de stembusgang in maart 2021", False),
        ("de brand in Gent", "de Gentse brand", False),
        ("De brand in Gent", "Een brand in Gent", False),
        ("de brand in Gent", "de brand", False),
        ("?", "de brand", False),
    ],
)
def test_particulars_clash_in_either_order(a, b, clash):
    assert clashes.in_words(a, b) == clashes.in_words(b, a) == clash


def test_a_typed_pair_that_clashes_is_no_identity(resolver):
    found = resolver.compare("de Eerste Wereldoorlog", "de Tweede Wereldoorlog")
    assert found.label == "NONE" and found.probability > 0.5


def test_a_year_that_both_mentions_name_changes_nothing(resolver):
    dated = resolver.compare("de aardbeving van 1992", "de beving in 1992")
    plain = resolver.compare("de aardbeving", "de beving")
    assert (dated.label, dated.mention_a) == ("IDENTITY", "de aardbeving van 1992")
    assert dated.probability == pytest.approx(plain.probability, abs=0.02)
