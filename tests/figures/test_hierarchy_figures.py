from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from subevent_core.document import COREF, PARENT_CHILD, Document, Mention, Relation, Word
from subevent_core.figures import event_graph as drawing
from subevent_core.figures import palette
from subevent_core.figures.text import Highlight, direction, running_text
from subevent_core.figures.text.mentions import marked_text, stretch
from subevent_core.figures.text.passages import passages
from subevent_core.mentions.descriptions import Description
from subevent_core.subevents.hierarchy import Hierarchy


class Read(HTMLParser):
    """The text of some HTML, its tags, and the text under each data-id."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.by_id, self.id = "", set(), {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.id = dict(attributes).get("data-id")

    def handle_endtag(self, tag):
        self.id = None

    def handle_data(self, data):
        self.text += data
        if self.id:
            self.by_id[self.id] = self.by_id.get(self.id, "") + data


def events(count, links=(), same=(), sentences=None):
    """A text of `count` words, each an event. A link is (parent, child, probability)."""
    names = [f"w{n:03}" for n in range(count)]
    sentences = sentences or [0] * count
    words = tuple(Word(w, 5 * n, 5 * n + 4, sentences[n]) for n, w in enumerate(names))
    return Document("d", " ".join(names), words=words).annotated(
        [Mention(word.text, word.start, word.end, word.text) for word in words],
        [Relation(names[a], names[b], PARENT_CHILD, p) for a, b, p in links]
        + [Relation(names[a], names[b], COREF, 0.9) for a, b in same],
    )


def boxes(network):
    return [node for node in network.nodes if node["id"].startswith("event:")]


@given(st.text("ab <>&\"'$\n🌩İ", min_size=1, max_size=30), st.data())
def test_running_text_is_the_text_as_typed_however_spans_overlap(text, data):
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    stretches = data.draw(st.lists(offsets, max_size=5))
    spans = [Highlight(a, b, palette.MENTION, str(n), text) for n, (a, b) in enumerate(stretches)]
    read = Read(running_text(text, spans))
    assert read.text == text
    assert read.tags <= {"div", "mark"}
    if spans:
        shortest = min(spans[::-1], key=lambda span: span.end - span.start)
        assert read.by_id[shortest.id] == text[shortest.start : shortest.end]


def test_direction_follows_most_of_the_letters():
    assert direction("BBC: پیر کو شہر میں زلزلہ آیا") == "rtl"
    assert direction("زلزلہ is the word for an earthquake") == "ltr"


def test_colour_is_never_the_only_difference():
    for styles in (set(palette.LABELS.values()), set(palette.ROLES.values())):
        for field in ("colour", "mark", "symbol", "shape"):
            assert len({getattr(style, field) for style in styles}) == len(styles)


@given(st.lists(st.integers(1, 25), min_size=1, max_size=12))
def test_passages_cover_the_text_and_cut_only_long_sentences(lengths):
    sentences = [n for n, length in enumerate(lengths) for _ in range(length)]
    document = events(len(sentences), sentences=sentences)
    parts = passages(document, 10)
    assert "".join(document.text[part.start : part.end] for part in parts) == document.text
    assert [n for part in parts for n in part.words] == list(range(len(sentences)))
    assert all(0 < len(part.words) <= 10 for part in parts)
    for first in (part.words.start for part in parts[1:]):
        assert sentences[first] != sentences[first - 1] or lengths[sentences[first]] > 10


def test_a_passage_keeps_links_that_leave_it():
    document = events(6, [(0, 1, 0.9), (0, 4, 0.9)], sentences=[0, 0, 0, 1, 1, 1])
    second = passages(document, 3)[1].of(document)
    assert [(r.source, r.target) for r in second.relations] == [("w000", "w004")]
    assert [m.id for m in second.mentions] == ["w000", "w003", "w004", "w005"]


def test_forty_parts_stand_in_one_column_in_text_order():
    network = drawing.network(Hierarchy.of(events(41, [(0, n, 0.8) for n in range(1, 41)])))
    whole, *parts = boxes(network)
    assert [part["label"] for part in parts] == [f"w{n:03}" for n in range(1, 41)]
    assert len({part["x"] for part in parts}) == 1 and parts[0]["x"] > whole["x"]
    assert int(network.height.removesuffix("px")) > parts[-1]["y"] >= 39 * 30


@given(st.sets(st.sampled_from(list(combinations(range(8), 2))), min_size=1), st.booleans())
def test_every_link_is_drawn_and_no_boxes_overlap(pairs, every_whole):
    whole = Hierarchy.of(events(8, [(a, b, 0.5 + a / 20) for a, b in pairs]))
    shown = whole.thinned(every_whole=every_whole)
    network = drawing.network(shown)
    drawn = [drawing.target(shown, edge.get("id")) for edge in network.edges]
    assert {relation for relation in drawn if relation} == {link.relation for link in shown.links}
    assert {link.part for link in shown.links} == {link.part for link in whole.links}
    for a, b in combinations(boxes(network), 2):
        assert abs(a["y"] - b["y"]) >= 30 or abs(a["x"] - b["x"]) >= 100


def test_thinning_keeps_the_likeliest():
    whole = Hierarchy.of(events(4, [(0, 2, 0.6), (1, 2, 0.9), (0, 3, 0.7)]))

    def kept(**options):
        return {(link.whole, link.part) for link in whole.thinned(**options).links}

    assert kept(every_whole=False) == {(1, 2), (0, 3)}
    assert kept(every_whole=True, limit=1) == {(1, 2)}


def test_a_much_likelier_whole_goes_before_a_nearer_one():
    for nearer, whole in ((0.65, 0), (0.9, 1)):
        hierarchy = Hierarchy.of(events(3, [(0, 1, 0.9), (0, 2, 0.93), (1, 2, nearer)]))
        shown = hierarchy.thinned(every_whole=False)
        assert {(link.whole, link.part) for link in shown.links} == {(0, 1), (whole, 2)}


def test_four_levels_fit_half_a_page_and_weak_links_are_dashed():
    document = events(4, [(0, 1, 0.9), (1, 2, 0.55), (2, 3, 0.8)])
    long = Description("the storm blew the roofs off two schools in Ghent", "blew", "denied", 0)
    network = drawing.network(replace(Hierarchy.of(document), descriptions=(long,) * 4))
    for box in boxes(network):
        assert box["label"].split() == [*long.text.split(), "[denied]"]
        assert box["x"] + box["widthConstraint"]["minimum"] / 2 < 480
    assert [bool(edge["dashes"]) for edge in network.edges if "id" in edge] == [False, True, False]


def test_a_chosen_event_is_drawn_with_its_wholes_however_late_it_comes():
    entries = Hierarchy.of(
        events(30, [(0, 1, 0.9), *((1, n, 0.9) for n in range(2, 30))])
    ).connected()
    assert [event for _, event, _ in drawing.around(entries, 27, 5)] == [0, 1, 25, 26, 27, 28, 29]


def test_the_outline_shows_an_event_that_only_has_several_mentions():
    hierarchy = Hierarchy.of(events(5, [(0, 1, 0.75)], same=[(2, 3)]))
    assert Read(drawing.outline(hierarchy)).by_id == {
        "event:0": "w000",
        "event:1": "w001",
        "link:0": "0.75 why?",
        "event:2": "w002 / w003 ◆2",
    }


def test_a_selected_mention_shows_how_the_others_relate_to_it():
    document = events(3, [(0, 1, 0.9), (1, 2, 0.9)])
    html = marked_text(document, passages(document)[0], (5, 9))
    assert "w000: contains it" in html and "w002: part of it" in html
    assert [stretch(id) for id in Read(html).by_id] == [(0, 4), (5, 9), (10, 14)]
